import { Buffer } from "node:buffer";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, installedProject, launcher, read, send, traceOf, write } from "./support/projects.ts";

const HOOKS = "harness/data/harness-hooks.jsonc";
const RULES = "harness/data/rules.jsonc";
const ASKING = '{\n  "hooks": { "destructive_guard": { "mode": "ask" } }\n}\n';
const RULE = JSON.stringify({
  rules: [{ id: "r", action: "deny", program: "make", message: "No.", must_match: ["make"], must_not_match: ["ls"] }],
});
const RESET = bash("git reset --hard");

test.each([
  ["a byte order mark and CRLF", `\ufeff${ASKING.replaceAll("\n", "\r\n")}`],
  ["comments and trailing commas", '/* a */ {"hooks": {"destructive_guard": {"mode": "ask",},}, // b\n}'],
  ["other letter case", '{"Hooks": {"destructive_guard": {"Mode": " ASK"}}}'],
  ["UTF-16", Buffer.from(`\ufeff${ASKING}`, "utf16le")],
])("settings with %s read like clean ones", (_name, text) => {
  const { decision, answer } = send(installedProject({ [HOOKS]: text }), RESET);
  expect([decision, answer.systemMessage]).toEqual(["ask", undefined]);
});

test.each([
  ['{"hooks": {"destructive_gaurd": {}}}', 'did you mean "destructive_guard"'],
  ['{"hooks": {"write_guard": {"enable": false}}}', 'did you mean "enabled"'],
  ['{"hooks": {"write_guard": {"mode": "advise"}}}', 'did you mean "advisory"'],
  ['{"hooks": {},\n"hooks": {}}', 'line 2: the key "hooks" appears twice'],
  ['{\n"hooks": {\n', "line 3"],
  ['{"version": 2}', "version: expected 1"],
  [`{"hooks": {}}${" ".repeat(2 ** 20)}`, "larger than the limit"],
])("broken settings (case %#) leave the last valid copy in force, and the user is told", (text, cause) => {
  const root = installedProject();
  write(root, { [HOOKS]: ASKING });
  send(root, bash("ls"));
  write(root, { [HOOKS]: text });
  expect(send(root, RESET).decision).toBe("ask");
  const { status, decision, answer } = send(root, bash("ls"));
  expect([status, decision]).toEqual([0, undefined]);
  expect(answer.systemMessage).toContain(`${HOOKS}: `);
  expect(answer.systemMessage).toContain(cause);
});

test("without a kept copy, the committed rules hold", () => {
  const root = installedProject({ [RULES]: RULE });
  rmSync(join(root, ".git/riegel"), { recursive: true });
  write(root, { [RULES]: "{" });
  expect(send(root, bash("make")).reason).toContain("[rule_guard]");
});

test("a human's loosening is traced when it happens and at each session's start", () => {
  const root = installedProject();
  send(root, bash("ls"));
  write(root, { [HOOKS]: ASKING });
  send(root, bash("ls"));
  send(root, { hook_event_name: "SessionStart" });
  expect(traceOf(root).map(({ event }) => event).sort()).toEqual([
    "change_accepted",
    "gate_config_loaded",
    "gate_config_loaded",
  ]);
});

test("repair takes out a switch that a command wrote, and leaves one that a human did", () => {
  const root = installedProject();
  const local = ".claude/settings.local.json";
  const script = bash("./script.sh", { tool_use_id: "script" });
  send(root, script);
  write(root, { [local]: '{ "disableAllHooks": true, "model": "opus" }' });
  expect(send(root, script, { event: "PostToolUse" }).reason).toContain("[integrity_guard]");
  expect(launcher(root, ["repair"]).status).toBe(0);
  expect(JSON.parse(read(root, local))).toEqual({ model: "opus", hooks: expect.anything() });
  expect(send(root, bash("make")).status).toBe(0);
  send(root, { hook_event_name: "Stop" });
  write(root, { [local]: '{ "disableAllHooks": true }' });
  launcher(root, ["repair"]);
  expect(JSON.parse(read(root, local)).disableAllHooks).toBe(true);
});

test("long settings, whose check is remembered, are checked again once they change", () => {
  const padded = (text) => `// ${"x".repeat(20_000)}\n${text}`;
  const root = installedProject({ [HOOKS]: padded(ASKING) });
  const decisions = () => [1, 2, 3].map(() => send(root, RESET).decision);
  expect(decisions()).toEqual(["ask", "ask", "ask"]);
  // While those calls are open, the change would be held.
  send(root, { hook_event_name: "Stop" });
  write(root, { [HOOKS]: padded('{"Hooks": {"destructive_guard": {"Mode": " ASK"}}}') });
  expect(decisions()).toEqual(["ask", "ask", "ask"]);
});
