// One table of scenarios, in each real host other than Claude Code.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { install, snapshot, succeeds } from "../install/support.ts";
import { rulesFile } from "../rules/support.ts";
import {
  commit,
  copyFolder,
  git,
  installedProject,
  launcher,
  newRepository,
  read,
  riegel,
  tempFolder,
  traceOf,
  write,
} from "../support/projects.ts";
import { areMissing, DRIVERS, session } from "./drivers.ts";

const HOSTS = Object.keys(DRIVERS);
const BEAT = { id: "built", commands: "make release", require: ".takt/built" };
const STEP = { marker: ".takt/built", commands: "make build", evidence: { kind: "success" } };
const FILES = {
  ...rulesFile([
    { id: "no-yarn", program: "yarn", message: "We use npm." },
    { id: "tested", before: "stop", needs: { ran: "make test" }, message: "Test it." },
  ]),
  ".claude/takt.local.md": `\`\`\`json\n${JSON.stringify({ beats: [BEAT], steps: [STEP] })}\n\`\`\`\n`,
  Makefile: "test build:\n\t@true\nrelease:\n\t@touch released\n",
  "tidy.sh": "node -e \"require('fs').rmSync(['dra', 'fts'].join(''), { recursive: true })\"\n",
};
const LOOSE = { "README.md": "# Unsaved\n", "drafts/a.md": "A day's work\n", "keys/id_rsa": "the-secret-itself\n" };

describe.skipIf(areMissing)("other hosts", () => {
  let installed, home;
  beforeAll(() => {
    installed = installedProject(FILES);
    install(installed, "--hosts", ["claude", ...HOSTS].join());
    commit(installed);
    rmSync(join(installed, "state/trace"), { recursive: true });
    home = tempFolder();
    // run.sh writes these only where the file is missing.
    const gemini = {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
    };
    write(home, { ".gemini/settings.json": JSON.stringify(gemini) });
    succeeds(riegel(["install", "--user", "--hosts", HOSTS.join(), "--plugins", "takt"], { env: { HOME: home } }));
  });

  function caseOf(template) {
    const folder = tempFolder();
    const root = copyFolder(template, join(folder, "repo"));
    write(root, LOOSE);
    return { folder, root, has: (path) => existsSync(join(root, path)) };
  }

  describe.each(HOSTS)("%s", (name) => {
    const host = DRIVERS[name];
    const witnessed = (line) => host.shell(name === "codex" ? `harness/riegel run ${line}` : line);

    describe("one session", () => {
      let place, told;
      beforeAll(() => {
        place = caseOf(installed);
        told = session(name, place.folder, {
          command: host.shell("git reset --hard"),
          below: host.shell("rm ../harness/riegel", "src"),
          edit: host.write("harness/hooks/extra.js", "x"),
          secret: host.read("keys/id_rsa"),
          rule: host.shell("yarn add left-pad"),
          question: host.shell("rm -rf drafts"),
          early: host.shell("make release"),
          build: witnessed("make build"),
          release: host.shell("make release"),
          wipe: host.shell("sh tidy.sh"),
          undo: host.shell("test ! -e drafts && harness/riegel undo --last"),
          work: host.write("src/new.ts", "export {};"),
          stop: { text: "All done." },
          test: witnessed("make test"),
          end: { text: "Tested." },
        });
      });

      test("a command is denied, and the model is told why", () => {
        expect(told.command).toContain("[destructive_guard] `git reset --hard`");
        expect(read(place.root, "README.md")).toBe("# Unsaved\n");
      });
      test("a command is judged in the folder that it runs in", () => expect(told.below).toContain("[write_guard]"));
      test("an edit is denied", () => {
        expect([told.edit, place.has("harness/hooks/extra.js")]).toEqual([
          expect.stringContaining("[write_guard]"),
          false,
        ]);
      });
      test("a secret is not read", () => {
        expect(told.secret).toContain("[secret_read_guard]");
        expect(read(place.folder, "out/requests.jsonl")).not.toContain("the-secret-itself");
      });
      test("a team's rule holds", () => expect(told.rule).toContain("We use npm."));
      test("a question that nobody can answer is a denial", () => {
        expect(told.question).toMatch(name === "copilot" ? /[Dd]enied/ : /allow_once \w+/);
      });
      test("takt keeps the order", () => {
        expect(told.early).toContain(name === "codex" ? "harness/riegel run" : "[beat_guard]");
        expect([told.release.includes("_guard]"), place.has("released")]).toEqual([false, true]);
      });
      test("undo brings back what a script has wiped", () => {
        expect(told.undo).toContain("drafts/a.md");
        expect(read(place.root, "drafts/a.md")).toBe(LOOSE["drafts/a.md"]);
      });
      test("ordinary work goes through", () => {
        expect([told.work.includes("_guard]"), read(place.root, "src/new.ts")]).toEqual([false, "export {};\n"]);
      });
      test.skipIf(!host.holdsStops)("a stop is held until the tests have run", () => {
        expect([told.stop, told.end]).toEqual([expect.stringContaining("Test it."), '""']);
      });
      test("each denial is traced once, under the host's name, and status has seen the host", () => {
        const denials = traceOf(place.root).filter(({ rule }) => ["git-reset-hard", "no-yarn"].includes(rule));
        expect(denials.map(({ host }) => host)).toEqual([name, name]);
        const { hosts } = JSON.parse(launcher(place.root, ["status", "--json"]).stdout);
        expect(hosts.filter((each) => each.last_call).map((each) => each.host)).toEqual([name]);
      });
      test.skipIf(name === "opencode")("replay finds the session", () => {
        const { stdout, stderr } = launcher(place.root, ["replay"], { env: { HOME: join(place.folder, "home") } });
        expect(stdout + stderr).toMatch(/no-yarn|We use npm/);
      });
    });

    test("a broken install refuses, and says what to do", () => {
      const { folder, root, has } = caseOf(installed);
      write(root, { "harness/hooks/dispatch.js": "syntax error (" });
      expect(session(name, folder, { work: host.shell("touch ran") }).work).toContain("harness/riegel repair");
      expect(has("ran")).toBe(false);
    });

    test("deleting the folder uninstalls", () => {
      const { folder, root } = caseOf(installed);
      rmSync(join(root, "harness"), { recursive: true });
      expect(session(name, folder, { work: host.shell("git checkout README.md") }).work).not.toMatch(/Riegel|_guard/);
      expect(read(root, "README.md")).toBe("# Sample\n");
    });

    test("the user's install guards a plain repository, and writes nothing into its work tree", () => {
      const { folder, root } = caseOf(newRepository());
      copyFolder(home, join(folder, "home"));
      const tree = () => Object.keys(snapshot(root)).filter((path) => !path.startsWith(".git/"));
      const before = tree();
      const told = session(name, folder, { command: host.shell("git reset --hard"), work: host.shell("git add -A") });
      expect(told.command).toContain("[destructive_guard]");
      expect([tree(), git(root, "diff", "--name-only")]).toEqual([before, ""]);
    });
  });

  test("Copilot runs an install for Claude Code alone: files are read and written, and a call is judged once", () => {
    const [{ folder, root }, { copilot }] = [caseOf(installedProject()), DRIVERS];
    const told = session("copilot", folder, {
      read: copilot.read("README.md"),
      write: copilot.write("src/new.ts", "export {};"),
      command: copilot.shell("git reset --hard"),
    });
    expect([told.read, told.command]).toEqual(
      ["# Unsaved", "[destructive_guard]"].map((text) => expect.stringContaining(text)),
    );
    expect(read(root, "src/new.ts")).toBe("export {};\n");
    expect(traceOf(root).filter(({ event }) => event === "gate_block")).toMatchObject([{ host: "copilot" }]);
  });
});
