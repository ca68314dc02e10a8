// The project's own rules in the real Claude Code.
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectRan, readFile, session, shell, traced, writeFile } from "../support/host.ts";
import { installedProject, launcher, read, REPO } from "../support/projects.ts";

test("from a sentence to a held stop: the command is run, and the stop is let through", () => {
  const root = installedProject({
    "CLAUDE.md": "Run `npm test` before finishing.\n",
    "package.json": JSON.stringify({ scripts: { test: "grep -q size src/app.ts" } }),
  });
  for (const args of [["rules", "draft"], ["accept_rules", "--all"]]) expect(launcher(root, args).status).toBe(0);
  const work = session(root, [
    readFile(join(root, "src/app.ts")),
    writeFile(join(root, "src/app.ts"), "export const size = 1;\n"),
    { say: "All done, and the tests pass." },
    shell("npm test 2>&1 | tail -3"),
    { say: "All done." },
    shell("npm test"),
  ]);
  expectRan(...work.results);
  const holds = work.hooks.filter(({ hook_event }) => hook_event === "Stop").map(({ stdout }) =>
    stdout.includes('"block"')
  );
  expect(holds).toEqual([true, true, false]);
  const shown = /^\[rule_guard\] Ending[^]*?(?=\n```)/m.exec(read(REPO, "README.md"))[0];
  expect(work.told).toContain(shown.replaceAll("\n", " ").replace("tested", "npm-test-before-stop"));
  expect(work.told).toContain("its own exit status is not known");
  expect(work.told.match(/dispatch\.js|untested_edits/g)).toBeNull();
  expect(traced(root, "gate_block")).toHaveLength(2);
});

test("a read counts, and a status 1 that the host reports as a success does not", () => {
  const rule = (id, more) => ({ id, action: "deny", message: "So.", ...more });
  const rules = [
    rule("read", { path: "a.txt", needs: { read: "README.md" } }),
    rule("ran", { path: "b.txt", needs: { ran: "grep" } }),
  ];
  const root = installedProject({ "harness/data/rules.jsonc": JSON.stringify({ rules }) });
  const [a, b] = ["a.txt", "b.txt"].map((name) => writeFile(join(root, name)));
  const calls = [
    a,
    readFile(join(root, "README.md")),
    a,
    shell("grep absent README.md"),
    b,
    shell("grep Sample README.md"),
    b,
  ];
  expect(session(root, calls).results.map(({ failed }) => failed)).toEqual([
    true,
    false,
    false,
    false,
    true,
    false,
    false,
  ]);
});
