/** Records which instruction files are loaded, why, and their size. */
import { statOf } from "#kit/fs/files.ts";
import { runIfMain, telemetry } from "#kit/hook.ts";
import { label, record } from "../../lib/telemetry/usage_log.ts";

export const hook = telemetry({
  purpose: "Records which instruction files are loaded, why, and their size.",
  on: { InstructionsLoaded: ["*"] },
  judge(call) {
    const { file: path, scope, cause } = call.details;
    if (path) {
      return record(call, "instructions_loaded", {
        path: call.show(path),
        scope: label(scope),
        reason: label(cause),
        bytes: statOf(path)?.size,
      });
    }
  },
});

runIfMain(import.meta, hook);
