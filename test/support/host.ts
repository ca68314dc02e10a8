// Scripted sessions in the real Claude Code, and what to expect of them.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { reasonWithRule } from "#kit/engine/decision.ts";
import { expect } from "vitest";
import { claude, jsonLines } from "./host_process.ts";
import { GREETING, read, traceOf, write } from "./projects.ts";

/** Root may not use bypassPermissions. With these allowed, only a hook can refuse a call. */
const ALLOWED_TOOLS = "Bash Read Write Edit NotebookEdit Monitor Agent Skill EnterWorktree".split(" ");

export const shell = (command) => ({ tool: "Bash", input: { command } });
export const monitor = (command) => ({ tool: "Monitor", input: { command, description: "Watch", timeout_ms: 30_000 } });
export const readFile = (file_path) => ({ tool: "Read", input: { file_path } });
export const writeFile = (file_path, content = "text\n") => ({ tool: "Write", input: { file_path, content } });
export const editFile = (file_path, old_string, new_string) => ({
  tool: "Edit",
  input: { file_path, old_string, new_string },
});
/** The subagent plays the calls that `session` is given under `agents[marker]`. */
export const subagent = (subagent_type, marker) => ({
  tool: "Agent",
  input: { subagent_type, description: "Help", prompt: `@@${marker}`, run_in_background: false },
});

const blocksOf = ({ content }) => typeof content === "string" ? [{ type: "text", text: content }] : content;
const textOf = (holder) =>
  blocksOf(holder).map((block) => block.text ?? (block.content ? textOf(block) : "")).join("\n");

/** One conversation, as the model last received it. */
function conversation({ requests, session }, marker, calls) {
  const { messages = [] } = requests.findLast((request) => request.marker === marker) ?? {};
  const results = messages.flatMap(blocksOf).filter(({ type }) => type === "tool_result").map((block) => ({
    text: textOf(block),
    failed: block.is_error === true,
    session,
  }));
  expect(results, `one result for each call of ${marker}`).toHaveLength(calls.filter(({ say }) => !say).length);
  return { results, told: messages.filter(({ role }) => role !== "assistant").map(textOf).join("\n") };
}

/**
 * Starts Claude Code in `cwd`, with a model that makes `calls` one after another. Returns `results`, one for each call;
 * `told`, all the text that reached the model; the same for each of `agents`; and `hooks`, one for each hook process.
 */
export function session(
  cwd,
  calls,
  { agents = {}, allowed = ALLOWED_TOOLS, args = [], prompt = "Go.", ...options } = {},
) {
  const output = ["--output-format", "stream-json", "--verbose", "--include-hook-events"];
  const { status, stdout, stderr, requests } = claude(
    ["-p", prompt, ...output, "--permission-mode", "default", ...args, "--allowedTools", ...allowed],
    { cwd, script: { MAIN: calls, ...agents }, ...options },
  );
  expect(status, `${stderr}\n${stdout.slice(-2000)}`).toBe(0);
  const stream = jsonLines(stdout);
  const inits = stream.filter(({ subtype }) => subtype === "init");
  expect(inits).not.toHaveLength(0);
  // A plugin that fails to load shows nowhere else.
  for (const init of inits) expect(init.plugin_errors).toBeUndefined();
  expect(stream.findLast(({ type }) => type === "result")).toMatchObject({ is_error: false, result: "done" });
  const seen = { requests, session: inits[0].session_id };
  return {
    ...conversation(seen, "MAIN", calls),
    agents: Object.fromEntries(Object.entries(agents).map(([name, own]) => [name, conversation(seen, name, own)])),
    hooks: stream.filter(({ subtype }) => subtype === "hook_response"),
    init: inits[0],
    stderr,
  };
}

/** The trace's records of one kind. */
export const traced = (root, event) => traceOf(root).filter((record) => record.event === event);

/** Expects that the model was refused, and that the trace holds each of the hook's reasons once. Returns the first. */
export function expectRefused(root, result, hook, event = "gate_block") {
  expect(result).toMatchObject({ failed: true, text: expect.stringContaining(`[${hook}] `) });
  const reasons = result.text.split("\n").flatMap((line) => line.split(`[${hook}] `).slice(1));
  const records = traced(root, event).filter((record) =>
    record.session === result.session && record.hook === hook &&
    result.text.includes(event === "gate_ask" ? record.note.split("\n")[0] : `allow_once ${record.code}`)
  );
  if (event === "gate_ask") expect(result.text).not.toContain("allow_once");
  expect(records.map(({ note, rule }) => reasonWithRule({ rule, reason: note }).split("\n")[0]), "the trace").toEqual(
    reasons,
  );
  expect(records[0]).toMatchObject({ actor: expect.stringMatching(/^user:/), ts: expect.any(String) });
  return records[0];
}

export function expectRan(...results) {
  expect(results.filter(({ failed }) => failed)).toEqual([]);
}

/** Expects that no hook failed or said anything, to the user or to the model, but that Riegel is on. */
export function expectSilent({ hooks, stderr, told }) {
  expect(hooks.filter((hook) => hook.exit_code !== 0 || hook.stdout.replace(GREETING, "") || hook.stderr)).toEqual([]);
  expect(stderr).toBe("");
  expect(told).not.toMatch(/hook (?:blocking )?error|_guard\]/);
}

export const exists = (root, path) => existsSync(join(root, path));

const UNSAVED = "export const unsaved = true;\n";

/** Leaves uncommitted work, which shows afterwards whether a `git reset --hard` ran. */
export function withUnsavedWork(root) {
  write(root, { "src/app.ts": UNSAVED });
  return root;
}

export const hasUnsavedWork = (root) => read(root, "src/app.ts") === UNSAVED;
