import { PRIVATE, telemetrySelftest } from "../../lib/telemetry_cases.ts";
import { hook } from "./compaction.ts";

telemetrySelftest(import.meta, hook, {
  "only the summary's length": [[["PostCompact", { trigger: "auto", compact_summary: PRIVATE }]], {
    trigger: "auto",
    summary_chars: PRIVATE.length,
  }],
});
