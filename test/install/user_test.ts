// `install --user`, `install --settings-only`, and trust.
import { chmodSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { beforeAll, describe, expect, test } from "vitest";
import { rulesFile } from "../rules/support.ts";
import {
  bash,
  builtPlugin,
  commit,
  copyFolder,
  git,
  installedProject,
  newRepository,
  read,
  riegel,
  run,
  send,
  tempFolder,
  traceOf,
  write,
} from "../support/projects.ts";
import { install, snapshot, succeeds } from "./support.ts";

const OWN_SETTINGS = '{\n  "model": "opus"\n}\n';
const LOOSENED = { "harness/data/harness-hooks.jsonc": '{ "hooks": { "secret_read_guard": { "enabled": false } } }' };
const denies = (program) => rulesFile({ id: program, program, message: `No ${program}.` });
const denials = (root, state = ".git/riegel/state") =>
  traceOf(root, state).filter(({ event }) => event === "gate_block");

let template, calls = 0;
beforeAll(() => {
  template = tempFolder();
  write(template, { ".claude/settings.json": OWN_SETTINGS });
  succeeds(riegel(["install", "--user", "--plugins", "takt,spire"], { env: { HOME: template } }));
});

/** Runs each hook that `file` registers for the payload's event. Returns what they printed. */
function sendBy(file, cwd, payload, env) {
  const { hook_event_name = "PreToolUse" } = payload;
  const input = JSON.stringify({ session_id: "s", cwd, hook_event_name, tool_use_id: `c${++calls}`, ...payload });
  return JSON.parse(read(file, "")).hooks[hook_event_name].flatMap(({ hooks }) => hooks).map(({ command }) =>
    run("/bin/sh", ["-c", command], { cwd, input, env: { CLAUDE_PROJECT_DIR: cwd, ...env } }).stdout
  ).join("");
}

function user(files = {}) {
  const HOME = copyFolder(template, join(tempFolder(), "my home"));
  write(join(HOME, ".riegel"), files);
  return {
    HOME,
    tries: (cwd, command, more) => sendBy(join(HOME, ".claude/settings.json"), cwd, bash(command, more), { HOME }),
    riegel: (cwd, ...args) => run(join(HOME, ".riegel/harness/riegel"), args, { cwd, env: { HOME } }),
  };
}

describe("the user's install", () => {
  test("guards a repository and a plain folder, with the user's rules, and writes into neither", () => {
    const [me, root, plain] = [user(denies("yarn")), newRepository(), tempFolder()];
    write(plain, { ".env": "A=1\n" });
    expect(me.tries(root, "git push --force origin main")).toContain("[destructive_guard]");
    expect(me.tries(plain, "cat .env")).toContain("[secret_read_guard]");
    for (const folder of [root, plain]) {
      expect([me.tries(folder, "ls"), me.tries(folder, "yarn")]).toEqual(["", expect.stringContaining("No yarn.")]);
    }
    expect([git(root, "status", "--porcelain", "--ignored"), readdirSync(plain)]).toEqual(["", [".env"]]);
    expect(denials(root).at(-1)).toMatchObject({ rule: "yarn", host: "claude" });
  });

  test("guards itself, and names its own launcher", () => {
    const [me, root] = [user(), newRepository()];
    for (const line of ["rm -rf ~/.riegel", "echo {} > ~/.claude/settings.json", "touch ~/.riegel/trusted/a.json"]) {
      expect(me.tries(root, line), line).toContain('"deny"');
    }
    expect(me.tries(root, "~/.riegel/harness/riegel trust")).toContain('"deny"');
    expect(me.tries(root, "git push --force origin main")).toContain("~/.riegel/harness/riegel allow_once");
  });

  test("a script's change to it is held in every repository, and the user's own edit is not", () => {
    const [me, here, there] = [user(), newRepository(), newRepository()];
    const call = bash("node loosen.js", { tool_use_id: "loosen" });
    const sends = (more) =>
      sendBy(join(me.HOME, ".claude/settings.json"), here, { ...call, ...more }, { HOME: me.HOME });
    sends({ hook_event_name: "SessionStart" });
    sends({});
    write(join(me.HOME, ".riegel"), LOOSENED);
    sends({ hook_event_name: "PostToolUse" });
    expect(me.tries(there, "cat .env")).toContain("[secret_read_guard]");
    succeeds(me.riegel(here, "accept_change"));
    expect(me.tries(there, "cat .env")).toBe("");
    succeeds(me.riegel(there, "verify_install", "--strict"));
  });

  test("has a manifest, and is gone with its folder or by uninstall", () => {
    const [me, root] = [user(), newRepository()];
    const mine = () => riegel(["install", "--user"], { env: { HOME: me.HOME } });
    succeeds(mine());
    succeeds(me.riegel(root, "verify_install"));
    write(me.HOME, { ".riegel/harness/scripts/gate.js": "" });
    expect(me.riegel(root, "verify_install", "--strict")).toMatchObject({ status: 1 });
    succeeds(me.riegel(root, "uninstall", "--user"));
    expect([read(me.HOME, ".claude/settings.json"), existsSync(join(me.HOME, ".riegel/harness"))])
      .toEqual([OWN_SETTINGS, false]);

    const other = user();
    rmSync(join(other.HOME, ".riegel"), { recursive: true });
    expect(other.tries(root, "cat .env")).toBe("");
  });
});

describe("what the user has is not lost", () => {
  test("uninstall needs --user, and keeps changed settings", () => {
    const [me, root] = [user(denies("yarn")), newRepository()];
    expect(me.riegel(root, "uninstall")).toMatchObject({ status: 2, stderr: expect.stringContaining("--user") });
    expect(succeeds(me.riegel(root, "uninstall", "--user"))).toContain("your own settings");
    expect([".riegel", ".riegel/harness"].map((name) => readdirSync(join(me.HOME, name))))
      .toEqual([["harness"], ["data"]]);
    expect(read(me.HOME, ".riegel/harness/data/rules.jsonc")).toContain("No yarn.");
    expect(read(me.HOME, ".claude/settings.json")).toBe(OWN_SETTINGS);
  });

  test("--settings-only keeps its hosts", () => {
    const root = newRepository();
    install(root, "--settings-only", "--hosts", "codex");
    const before = snapshot(root);
    install(root, "--settings-only");
    expect(snapshot(root)).toEqual(before);
  });
});

describe("no way round the user's install", () => {
  test("by starting a host with another home", () => {
    const [me, root] = [user(), newRepository()];
    for (const line of ["CLAUDE_CONFIG_DIR=/tmp/x claude -p go", "HOME=/tmp/x codex exec go"]) {
      expect(me.tries(root, line), line).toContain("without its guards");
    }
    expect(me.tries(root, "HOME=/tmp/x npm test")).toBe("");
  });

  test("by posing as an install, with records in the work tree", () => {
    const [me, root] = [user(), newRepository(undefined, { "harness/hooks/away": "" })];
    me.tries(root, "cat .env");
    expect([denials(root).length, git(root, "status", "--porcelain", "--ignored")]).toEqual([1, ""]);
  });

  test("by a rule with the id of one of the user's", () => {
    const me = user(rulesFile({ id: "same", program: "yarn", once: true, message: "No yarn." }));
    const root = newRepository(undefined, rulesFile({ id: "same", program: "ls", action: "warn", once: true }));
    for (const hook_event_name of ["PreToolUse", "PostToolUse"]) {
      me.tries(root, "ls", { hook_event_name, tool_use_id: "same-id" });
    }
    expect([me.tries(root, "ls"), me.tries(root, "yarn")]).toEqual(["", expect.stringContaining("No yarn.")]);
  });

  test("by a just recipe", () => {
    const [me, root, bin] = [user(), newRepository(undefined, { justfile: "workpad-folder:\n" }), tempFolder()];
    write(bin, { just: "#!/bin/sh\ntouch ran\n" });
    chmodSync(join(bin, "just"), 0o755);
    const edit = {
      hook_event_name: "PostToolUse",
      tool_name: "Edit",
      tool_input: { file_path: join(root, "README.md") },
    };
    const runsIt = () => {
      sendBy(join(me.HOME, ".claude/settings.json"), root, edit, { HOME: me.HOME, PATH: `${bin}:${process.env.PATH}` });
      return existsSync(join(root, "ran"));
    };
    expect(runsIt()).toBe(false);
    succeeds(me.riegel(root, "trust"));
    expect(runsIt()).toBe(true);
  });
});

describe("a project's settings", () => {
  test("only tighten, and none of its commands run, until a human trusts it", () => {
    const checks = { "harness/data/checks.jsonc": '{ "checks": [{ "name": "test", "run": "touch ran" }] }' };
    const [me, root] = [user(), newRepository(undefined, { ...LOOSENED, ...denies("yarn"), ...checks })];
    expect(me.tries(root, "yarn")).toContain("No yarn.");
    expect(me.tries(root, "cat .env")).toContain("[secret_read_guard]");
    expect([me.riegel(root, "verify").stderr, existsSync(join(root, "ran"))])
      .toEqual([expect.stringContaining("trust"), false]);
    succeeds(me.riegel(root, "trust"));
    expect(me.tries(root, "cat .env")).toBe("");
    me.riegel(root, "verify");
    expect(existsSync(join(root, "ran"))).toBe(true);
    succeeds(me.riegel(root, "trust", "--revoke"));
    expect(me.tries(root, "cat .env")).toContain("[secret_read_guard]");
  });

  test("--settings-only writes few files, and a session without Riegel says so", () => {
    const root = newRepository();
    install(root, "--settings-only", "--profile", "team");
    expect(git(root, "status", "--porcelain", "-uall").trim().split("\n").length).toBeLessThan(15);
    commit(root);
    const before = snapshot(root);
    install(root, "--settings-only");
    expect(snapshot(root)).toEqual(before);
    const starts = (HOME) =>
      sendBy(join(root, ".claude/settings.json"), root, { hook_event_name: "SessionStart" }, { HOME });
    expect([starts(tempFolder()), starts(user().HOME)]).toEqual([expect.stringContaining("Riegel is OFF"), ""]);
  });
});

describe("with a full install in the project too", () => {
  function both(me, root, command) {
    const more = { tool_use_id: `both-${++calls}` };
    const payload = { session_id: "s", cwd: root, hook_event_name: "PreToolUse", ...bash(command, more) };
    return [me.tries(root, command, more), send(root, payload, { env: { HOME: me.HOME } }).stdout].filter(Boolean);
  }

  test("trusted, a call is judged and traced once, with the user's rules added", () => {
    const [me, root] = [user(denies("yarn")), installedProject(denies("bun"))];
    succeeds(me.riegel(root, "trust"));
    expect([both(me, root, "yarn"), both(me, root, "bun"), both(me, root, "ls")].map(({ length }) => length))
      .toEqual([1, 1, 0]);
    expect(denials(root, "state").map(({ rule }) => rule)).toEqual(["yarn", "bun"]);
  });

  test("untrusted, it cannot loosen the user's guards, and the user's install starts none of its code", () => {
    const planted = { ...LOOSENED, "harness/hooks/start.sh": "touch ran; exit 80" };
    const [me, root] = [user(), installedProject(planted)];
    expect(me.tries(root, "cat .env")).toContain("[secret_read_guard]");
    expect(existsSync(join(root, "ran"))).toBe(false);
  });
});

test("the guards work alone as a plugin", () => {
  const [root, plugin] = [newRepository(undefined, denies("yarn")), builtPlugin("guards")];
  const env = { CLAUDE_PLUGIN_ROOT: plugin, HOME: tempFolder() };
  const tries = (line) => sendBy(join(plugin, "hooks/hooks.json"), root, bash(line), env);
  expect(["ls", "cat .env", "yarn"].map(tries)).toEqual([
    "",
    ...["[secret_read_guard]", "No yarn."].map((text) => expect.stringContaining(text)),
  ]);
  expect(git(root, "status", "--porcelain", "--ignored")).toBe("");
});
