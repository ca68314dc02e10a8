/** Records each turn that an API error ended, by its kind. */
import { runIfMain, telemetry } from "#kit/hook.ts";
import { label, record } from "../../lib/telemetry/usage_log.ts";

export const hook = telemetry({
  purpose: "Records each turn that an API error ended, by its kind.",
  on: { StopFailure: ["*"] },
  judge(call) {
    const { result: { error }, details: { httpStatus, model } } = call;
    return record(call, "api_failure", {
      error: /^[a-z_]{1,40}$/.test(`${error ?? ""}`) ? error : "unknown",
      status: httpStatus,
      model: label(model),
    });
  },
});

runIfMain(import.meta, hook);
