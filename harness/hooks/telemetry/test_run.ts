/** Records each run of a test runner, with its time and outcome. */
import { runIfMain, telemetry } from "#kit/hook.ts";
import { outcomeOf, record } from "../../lib/telemetry.ts";
import { runnerOf } from "../../lib/telemetry_tests.ts";

/** Only spares most calls the shell reader. */
const MAY_TEST = /test|jest|spec|mocha|unit|[tn]ox|bats|ava\b|jasmine|cypress|check|verify|npm t\b/;

export const hook = telemetry({
  purpose: "Records each run of a test runner, with its time and outcome.",
  on: { PostToolUse: ["shell"], PostToolUseFailure: ["shell"] },
  judge(call) {
    if (!MAY_TEST.test(call.command ?? "")) return;
    const runners = call.shell.runs.map(runnerOf);
    const index = runners.findLastIndex(Boolean);
    if (index >= 0) return record(call, "test_run", { runner: runners[index], ...outcomeOf(call, index) });
  },
});

runIfMain(import.meta, hook);
