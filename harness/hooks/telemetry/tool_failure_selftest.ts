import { PRIVATE, ran, telemetrySelftest } from "../../lib/testing/telemetry_cases.ts";
import { hook } from "./tool_failure.ts";

telemetrySelftest(import.meta, hook, {
  "an exit code": [[ran(PRIVATE, "PostToolUseFailure", { error: `Exit code 3\n${PRIVATE}` })], {
    tool: "Bash",
    exit: 3,
    ms: 12,
  }],
  "an interruption": [[["PostToolUseFailure", { tool_name: "Agent", error: PRIVATE, is_interrupt: true }]], {
    exit: undefined,
    interrupted: true,
  }],
  "a success": [[ran("ls")]],
});
