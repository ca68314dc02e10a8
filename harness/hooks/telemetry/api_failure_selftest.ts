import { PRIVATE, telemetrySelftest } from "../../lib/testing/telemetry_cases.ts";
import { hook } from "./api_failure.ts";

telemetrySelftest(import.meta, hook, {
  "kind and status": [[["StopFailure", { error: "rate_limit", last_assistant_message: `API Error: 429 ${PRIVATE}` }]], {
    error: "rate_limit",
    status: 429,
  }],
  "free text is no kind": [[["StopFailure", { error: PRIVATE }]], { error: "unknown", status: undefined }],
});
