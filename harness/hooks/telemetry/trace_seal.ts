/** Hashes what the trace has gained, so that a later edit or cut shows. */
import { appendLine } from "#kit/files.ts";
import { runIfMain, telemetry } from "#kit/hook.ts";
import { openState } from "#kit/project.ts";
import { stamp } from "../../lib/telemetry.ts";

export const hook = telemetry({
  purpose: "Hashes what the trace has gained, so that a later edit or cut shows.",
  on: { Stop: ["*"], SessionEnd: ["*"] },
  async judge(call) {
    const { dueSeals, SEALS } = await import("../../lib/telemetry_seals.ts");
    const effects = dueSeals(call.project).map((seal) => {
      const line = JSON.stringify({ ...stamp(call, "trace_seal"), ...seal });
      return { quiet: true, run: () => void appendLine(`${openState(call.project, SEALS)}/${seal.file}`, line) };
    });
    return { effects };
  },
});

runIfMain(import.meta, hook);
