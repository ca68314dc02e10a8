/** Sums a session up at each stop too, as one that is killed has no end. The last record of a session holds. */
import { runIfMain, telemetry } from "#kit/hook.ts";
import { label, record, TRANSCRIPT_CURSORS } from "../../lib/telemetry/usage_log.ts";

export const hook = telemetry({
  purpose: "Records a session's length, requests and tool mix so far.",
  on: { Stop: ["*"], SessionEnd: ["*"] },
  records: [TRANSCRIPT_CURSORS],
  async judge(call) {
    const { transcriptUsage } = await import("../../lib/telemetry/transcripts.ts");
    const main = transcriptUsage(call).find(({ agent }) => !agent);
    const ended = call.event === "SessionEnd" ? label(call.details.cause) ?? "other" : undefined;
    if (!ended && !main?.grew) return;
    const { requests, tools, first, last } = main?.totals ?? {};
    const duration_s = first && last ? Math.round((Date.parse(last) - Date.parse(first)) / 1000) : undefined;
    return record(call, "session_summary", { ended, duration_s, requests, tools, partial: main?.partial }, main?.save);
  },
});

runIfMain(import.meta, hook);
