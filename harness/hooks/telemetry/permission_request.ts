/** Records each time that the user is asked to allow a tool. */
import { runIfMain, telemetry } from "#kit/hook.ts";
import { label, record } from "../../lib/telemetry/usage_log.ts";

export const hook = telemetry({
  purpose: "Records each time that the user is asked to allow a tool.",
  on: { PermissionRequest: ["*"] },
  judge: (call) =>
    record(call, "permission_request", { tool: label(call.tool), mode: label(call.details.permissionMode) }),
});

runIfMain(import.meta, hook);
