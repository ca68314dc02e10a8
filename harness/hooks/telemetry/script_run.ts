/** Records each run of one of Riegel's scripts, with its time and outcome. */
import { riegelVerb } from "#kit/engine/riegel_calls.ts";
import { runIfMain, telemetry } from "#kit/hook.ts";
import { label, outcomeOf, record } from "../../lib/telemetry/usage_log.ts";

const MAX_SCRIPTS = 5;

export const hook = telemetry({
  purpose: "Records each run of one of Riegel's scripts, with its time and outcome.",
  on: { PostToolUse: ["shell"], PostToolUseFailure: ["shell"] },
  isForeseeable: true,
  judge(call) {
    if (!["riegel", "scripts/"].some((hint) => call.command?.includes(hint))) return;
    const found = call.shell.runs.flatMap((run, index) => {
      const script = riegelVerb(run)?.verb;
      return script && /^\w+$/.test(script) ? { script: label(script), ...outcomeOf(call, index) } : [];
    }).slice(0, MAX_SCRIPTS);
    // The time is the whole command's, so it is nobody's where there are several.
    return found.map((run) => record(call, "script_run", found.length > 1 ? { ...run, ms: undefined } : run));
  },
});

runIfMain(import.meta, hook);
