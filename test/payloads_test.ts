import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, GREETING, installedProject, read, REPO, send, traceOf } from "./support/projects.ts";

const root = installedProject();
const SAMPLES = join(REPO, "test/fixtures/payloads");

test.each([
  ["empty", "", "payload", "empty"],
  ["truncated", '{"tool_name":"Bash","tool_input":{"comm', "payload", "not complete JSON"],
  ["null", "null", "payload", "found null"],
  ["a list", "[]", "payload", "found array"],
  ["without a tool", {}, "payload", "no tool_name"],
  ["without input", { tool_name: "Bash" }, "payload", "found nothing"],
  ["a numeric tool", { tool_name: 5 }, "payload", "tool_name"],
  ["a list as command", bash(["rm"]), "payload", "command: expected string"],
  ["text as input", { tool_name: "Write", tool_input: "x" }, "payload", "tool_input"],
  ["a numeric path", { tool_name: "Edit", tool_input: { file_path: 1 } }, "payload", "file_path"],
  ["a numeric folder", bash("ls", { cwd: 1 }), "payload", "cwd"],
  [
    "huge",
    { tool_name: "Write", tool_input: { file_path: "a", content: "x".repeat(20e6) } },
    "payload",
    "larger than 8 MB",
  ],
  ["a huge command", bash(`echo ${"x".repeat(2e6)}`), "shell_reader", "longer than 1 MB"],
  ["a deep command", bash(`${"$(".repeat(70)}ls${")".repeat(70)}`), "shell_reader", "64 levels"],
])("a payload that is %s is denied by name", (_name, payload, hook, cause) => {
  const { status, decision, reason, stderr } = send(root, payload);
  expect([status, decision]).toEqual([2, "deny"]);
  expect(reason).toMatch(new RegExp(`^\\[${hook}\\] .*${cause}`));
  expect(stderr).toBe(`${reason}\n`);
  expect(traceOf(root).at(-1)).toMatchObject({ event: "gate_block", hook });
});

test.each([
  ["an unknown field", bash("ls", { novel: { deep: [1] } })],
  ["an unknown tool", { tool_name: "Teleport", tool_input: { command: 5, file_path: "harness/riegel" } }],
  ["a tool named like a built-in property", { tool_name: "constructor", tool_input: {} }],
  ["a Monitor without a command", { tool_name: "Monitor", tool_input: { ws: { url: "ws://127.0.0.1" } } }],
  ["a large ordinary file", {
    tool_name: "Write",
    tool_input: { file_path: "a.txt", content: "some words ".repeat(4e5) },
  }],
])("%s passes", (_name, payload) => {
  expect(send(root, payload)).toMatchObject({ status: 0, stdout: "", stderr: "" });
});

test.each(readdirSync(SAMPLES).filter((name) => /^(?:PreToolUse|SessionStart|ConfigChange)\./.test(name)))(
  "the real %s passes",
  (name) => {
    const text = read(SAMPLES, name).replaceAll('"/repo', `"${root}`);
    const [event] = name.split(".");
    // A compaction goes on with a session that has been greeted.
    const stdout = event === "SessionStart" && !name.includes("compact") ? expect.stringMatching(GREETING) : "";
    expect(send(root, text, { event })).toMatchObject({ status: 0, stdout, stderr: "" });
  },
);

test.each(["SessionStart", "PostToolUse"])("a bad payload does not block %s, and is recorded", (event) => {
  expect(send(root, "{", { event }).status).toBe(0);
  expect(traceOf(root).at(-1)).toMatchObject({ event: "hook_failure", hook: "payload" });
});
