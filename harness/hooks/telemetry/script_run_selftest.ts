import { PRIVATE, ran, telemetrySelftest } from "../../lib/testing/telemetry_cases.ts";
import { hook } from "./script_run.ts";

telemetrySelftest(import.meta, hook, {
  "by the launcher": [[ran(`harness/riegel claims ${PRIVATE}`)], { script: "claims", outcome: "passed", ms: 12 }],
  "by node, failing": [[ran("node harness/scripts/verify.js", "PostToolUseFailure")], {
    script: "verify",
    outcome: "failed",
  }],
  "two share no time": [[ran("harness/riegel log && harness/riegel hooks")], { script: "log", ms: undefined }, {
    script: "hooks",
  }],
  "a mention is no run": [[ran("cat harness/scripts/verify.js"), ran("node scripts/own.js")]],
});
