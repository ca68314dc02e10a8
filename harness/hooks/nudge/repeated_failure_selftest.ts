import { bash, type Detailed, guardSelftest, tool } from "#kit/guard_cases.ts";
import { noted } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./repeated_failure.ts";

const failing = (error: string, more = {}): Record<string, unknown> =>
  bash("make", { hook_event_name: "PostToolUseFailure", error, ...more });
const EDIT = tool("Write", { file_path: "a.c" });
const after = (name: string, ...calls: Record<string, unknown>[]): Detailed => ({
  name,
  before: (project) => calls.forEach((call) => noted(project, call)),
  call: failing("no rule, 3 ms"),
});

guardSelftest(import.meta, hook, {
  warn: [
    after("the same error despite edits", failing("no rule, 1 ms"), EDIT, failing("no rule, 2 ms")),
    after("nothing tried", failing("a"), failing("b")),
  ],
  pass: [
    after("twice", failing("a")),
    after("progress", failing("a"), EDIT, failing("b")),
    after("a success between", failing("a"), failing("a"), bash("make")),
    after("other agents", failing("a", { agent_id: "x" }), failing("a", { agent_id: "y" })),
    after("interrupted", failing("a"), failing("a", { is_interrupt: true })),
  ],
  sabotages: [{ edit: ["edited &&", "false &&"], breaks: ["progress"] }],
});
