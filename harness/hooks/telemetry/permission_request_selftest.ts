import { PRIVATE, ran, telemetrySelftest } from "../../lib/testing/telemetry_cases.ts";
import { hook } from "./permission_request.ts";

telemetrySelftest(import.meta, hook, {
  "the tool, and not its input": [[ran(PRIVATE, "PermissionRequest", { permission_mode: "default" })], {
    tool: "Bash",
    mode: "default",
  }],
});
