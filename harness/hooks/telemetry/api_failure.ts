/** Records each turn that an API error ended, by its kind. */
import { runIfMain, telemetry } from "#kit/hook.ts";
import { label, record } from "../../lib/telemetry/usage_log.ts";

export const hook = telemetry({
  purpose: "Records each turn that an API error ended, by its kind.",
  on: { StopFailure: ["*"] },
  judge(call) {
    const { error, last_assistant_message, model } = call.payload;
    const status = /^API Error: (\d{3})\b/.exec(`${last_assistant_message}`)?.[1];
    return record(call, "api_failure", {
      error: /^[a-z_]{1,40}$/.test(`${error ?? ""}`) ? error : "unknown",
      status: status && +status,
      model: label(model),
    });
  },
});

runIfMain(import.meta, hook);
