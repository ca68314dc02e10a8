import { expect, test } from "vitest";
import { bash, installedProject, launcher, read, riegel, send, write } from "../support/projects.ts";
import { snapshot, succeeds } from "./support.ts";

const RESET = bash("git reset --hard");
const RULES = "harness/data/rules.jsonc";

test("explain gives the hook's own reason and writes nothing; log then shows the denial", () => {
  const root = installedProject();
  const before = snapshot(root);
  const { verdict, hooks } = JSON.parse(launcher(root, ["explain", "--json", "git reset --hard"]).stdout);
  expect(launcher(root, ["explain", "--payload", "-"], { input: JSON.stringify(RESET) }).stdout).toContain(": deny");
  expect(snapshot(root)).toEqual(before);
  const { decision, reason } = send(root, RESET);
  expect(verdict).toBe(decision);
  expect(reason).toContain(hooks.find(({ name }) => name === "destructive_guard").reasons[0]);
  expect(launcher(root, ["log"]).stdout).toMatch(/denied +destructive_guard.*\n +Bash: git reset --hard/);
});

test("hooks shows the mode that is enforced", () => {
  const root = installedProject({
    "harness/data/harness-hooks.jsonc": '{"hooks": {"destructive_guard": {"mode": "ask"}}}',
  });
  expect(launcher(root, ["hooks"]).stdout).toMatch(/destructive_guard +compliance +ask /);
  expect(send(root, RESET).decision).toBe("ask");
});

test("allow_once lets exactly that call through, once", () => {
  const root = installedProject();
  const code = /allow_once (\w+)/.exec(send(root, RESET).reason)[1];
  succeeds(launcher(root, ["allow_once", code]));
  expect([bash("git reset --hard HEAD^"), RESET, RESET].map((call) => send(root, call).status)).toEqual([2, 0, 2]);
  expect(launcher(root, ["log"]).stdout).toMatch(/grant_written[^]*overridden/);
});

test.each([["accept_change", "// Changed.\n"], ["repair", "// The team's.\n"]])("%s ends a trip", (verb, text) => {
  const root = installedProject({ [RULES]: "// The team's.\n" });
  const call = bash("./tool", { tool_use_id: "opaque" });
  send(root, call);
  write(root, { [RULES]: "// Changed.\n" });
  const inside = launcher(root, ["accept_change"], { env: { CLAUDE_CODE_SESSION_ID: "s" } });
  expect(inside.stderr).toContain("Only a human");
  send(root, { ...call, hook_event_name: "PostToolUse" });
  expect(send(root, bash("touch a")).reason).toContain("[integrity_guard]");
  succeeds(launcher(root, [verb]));
  expect([send(root, bash("touch a")).status, read(root, RULES)]).toEqual([0, text]);
});

test.each(["install", "build"])("riegel %s answers --help", (name) => {
  expect(succeeds(riegel([name, "--help"]))).toContain(`\nusage: ${name} [options]`);
});

test("the launcher groups its scripts by plugin, and answers help <script> and --version", () => {
  const root = installedProject();
  expect(succeeds(launcher(root, ["help"]))).toContain("\n\nThe takt plugin:\n  takt ");
  expect(succeeds(launcher(root, ["help", "explain"]))).toContain("\nusage: explain");
  expect(succeeds(launcher(root, ["--version"]))).toBe(succeeds(riegel(["--version"])));
});

test("selftest says what runs the selftest of a team's own guard", () => {
  const root = installedProject({ "harness/local/no_tags_selftest.ts": "" });
  expect(launcher(root, ["selftest", "no_tags"]).stderr).toContain("`riegel build_local` runs");
});
