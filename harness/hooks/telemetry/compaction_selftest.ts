import { PRIVATE, telemetrySelftest } from "../../lib/testing/telemetry_cases.ts";
import { hook } from "./compaction.ts";

telemetrySelftest(import.meta, hook, {
  "only the summary's length": [[["PostCompact", { trigger: "auto", compact_summary: PRIVATE }]], {
    trigger: "auto",
    summary_chars: PRIVATE.length,
  }],
});
