/** Records each compaction, and the length of its summary. */
import { runIfMain, telemetry } from "#kit/hook.ts";
import { label, record } from "../../lib/telemetry/usage_log.ts";

export const hook = telemetry({
  purpose: "Records each compaction, and the length of its summary.",
  on: { PostCompact: ["*"] },
  judge(call) {
    const { cause, summaryLength } = call.details;
    return record(call, "compaction", {
      trigger: label(cause),
      summary_chars: summaryLength,
    });
  },
});

runIfMain(import.meta, hook);
