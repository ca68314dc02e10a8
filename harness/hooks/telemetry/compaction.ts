/** Records each compaction, and the length of its summary. */
import { runIfMain, telemetry } from "#kit/hook.ts";
import { label, record } from "../../lib/telemetry/usage_log.ts";

export const hook = telemetry({
  purpose: "Records each compaction, and the length of its summary.",
  on: { PostCompact: ["*"] },
  judge(call) {
    const { trigger, compact_summary: summary } = call.payload;
    return record(call, "compaction", {
      trigger: label(trigger),
      summary_chars: typeof summary === "string" ? summary.length : undefined,
    });
  },
});

runIfMain(import.meta, hook);
