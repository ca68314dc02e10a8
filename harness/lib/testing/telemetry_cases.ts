/** A telemetry hook's selftest: payloads, and the records that each must leave. */
import assert from "node:assert/strict";
import { filesBelow, readText } from "#kit/fs/files.ts";
import type { Hook } from "#kit/hook.ts";
import { moduleName } from "#kit/process/entry_point.ts";
import { respond } from "#kit/start/run_hooks.ts";
import { type Scratch, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";

/** Stands for a prompt, content or output in a case. No record may hold it. */
export const PRIVATE = "private-words";

type Fields = Record<string, unknown>;
/** An event with its own fields, in which `$ROOT` is the project; or a change to the project. */
type Step = [event: string, fields?: Fields] | ((project: Scratch) => void);
type Case = [steps: Step[], ...records: Fields[]];

export const ran = (command: string, event = "PostToolUse", more: Fields = {}): Step => [
  event,
  { tool_name: "Bash", tool_input: { command }, duration_ms: 12, ...more },
];

/** A transcript's line for one block of a message. */
export const said = (id: string, block: Fields, output_tokens = 7, timestamp = "2026-01-01T00:00:00Z"): string =>
  JSON.stringify({
    type: "assistant",
    timestamp,
    message: { id, model: "m", content: [block], usage: { input_tokens: 100, output_tokens } },
  }) + "\n";

export function telemetrySelftest(meta: ImportMeta, hook: Hook, table: Record<string, Case>): void {
  const name = moduleName(meta).replace(/_selftest$/, "");
  const check = async ([steps, ...expected]: Case, env = {}): Promise<void> => {
    const project = scratchProject();
    for (const step of steps) {
      if (typeof step === "function") step(project);
      else {
        const payload = JSON.stringify({ session_id: "s", cwd: "$ROOT", ...step[1] })
          .replaceAll("$ROOT", JSON.stringify(project.root).slice(1, -1));
        const entry = { ...hook, name, load: () => hook };
        const reply = await respond(payload, [entry], "some", { ...project.env, ...env }, step[0]);
        assert.deepEqual([reply.stdout, reply.stderr, reply.exitCode], ["", "", 0]);
      }
    }
    const textBelow = (folder: string): string =>
      filesBelow(`${project.root}/${folder}`).map((file) => readText(`${project.root}/${folder}/${file}`)).join("");
    assert.doesNotMatch(textBelow("state"), new RegExp(`${PRIVATE}|hook_failure`));
    const records = textBelow("state/telemetry").split("\n").filter(Boolean).map((line) => JSON.parse(line));
    assert.deepEqual(
      records.map((record, at) =>
        Object.fromEntries(Object.keys(expected[at] ?? record).map((key) => [key, record[key]]))
      ),
      expected,
    );
    for (const { v, ts, actor, event } of records) assert.ok(v === 1 && Date.parse(ts) && actor && event === name);
  };
  selftest(meta, {
    ...Object.fromEntries(Object.entries(table).map(([title, each]) => [title, () => check(each)])),
    "the switch stops it": () => check([Object.values(table)[0][0]], { HARNESS_TELEMETRY_DISABLED: "1" }),
  });
}
