/** Records each tool call that failed, without its output. */
import { runIfMain, telemetry } from "#kit/hook.ts";
import { amount, label, record } from "../../lib/telemetry/usage_log.ts";

export const hook = telemetry({
  purpose: "Records each tool call that failed, without its output.",
  on: { PostToolUseFailure: ["*"] },
  judge(call) {
    const { error, is_interrupt, duration_ms } = call.payload;
    const exit = /^Exit code (\d{1,3})\b/.exec(`${error}`)?.[1];
    return record(call, "tool_failure", {
      tool: label(call.tool),
      exit: exit && +exit,
      interrupted: is_interrupt === true || undefined,
      ms: amount(duration_ms),
    });
  },
});

runIfMain(import.meta, hook);
