/** Records each tool call that failed, without its output. */
import { runIfMain, telemetry } from "#kit/hook.ts";
import { label, record } from "../../lib/telemetry/usage_log.ts";

export const hook = telemetry({
  purpose: "Records each tool call that failed, without its output.",
  on: { PostToolUseFailure: ["*"] },
  judge(call) {
    const { exitCode, interrupted, ms } = call.result;
    return record(call, "tool_failure", {
      tool: label(call.tool),
      exit: exitCode,
      interrupted: interrupted || undefined,
      ms,
    });
  },
});

runIfMain(import.meta, hook);
