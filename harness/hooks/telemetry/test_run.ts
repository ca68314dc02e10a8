/** Records each run of a test runner, with its time and outcome. */
import { runIfMain, telemetry } from "#kit/hook.ts";
import { runnerOf } from "../../lib/telemetry/test_runners.ts";
import { outcomeOf, record } from "../../lib/telemetry/usage_log.ts";

export const hook = telemetry({
  purpose: "Records each run of a test runner, with its time and outcome.",
  on: { PostToolUse: ["shell"], PostToolUseFailure: ["shell"] },
  isForeseeable: true,
  judge(call) {
    const runners = call.shell.runs.map(runnerOf);
    const index = runners.findLastIndex(Boolean);
    if (index >= 0) return record(call, "test_run", { runner: runners[index], ...outcomeOf(call, index) });
  },
});

runIfMain(import.meta, hook);
