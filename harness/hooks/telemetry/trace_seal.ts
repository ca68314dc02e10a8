/** Hashes what the trace has gained, so that a later edit or cut shows. */
import { appendLine } from "#kit/fs/files.ts";
import { runIfMain, telemetry } from "#kit/hook.ts";
import { openState } from "#kit/project/project.ts";
import { stamp } from "../../lib/telemetry/usage_log.ts";

export const hook = telemetry({
  purpose: "Hashes what the trace has gained, so that a later edit or cut shows.",
  on: { Stop: ["*"], SessionEnd: ["*"] },
  async judge(call) {
    const { dueSeals, SEALS } = await import("../../lib/telemetry/seals.ts");
    const effects = dueSeals(call.project).map((seal) => {
      const line = JSON.stringify({ ...stamp(call, "trace_seal"), ...seal });
      return { quiet: true, run: () => void appendLine(`${openState(call.project, SEALS)}/${seal.file}`, line) };
    });
    return { effects };
  },
});

runIfMain(import.meta, hook);
