/** What in a shell call installs, removes, upgrades or publishes a package. */
import type { Run } from "#kit/activity.ts";
import { stagesIn } from "#kit/engine/shipping_stages.ts";
import type { Call } from "#kit/hook.ts";
import { formOf } from "#kit/shell/programs/command_forms.ts";
import { JAVASCRIPT } from "./javascript.ts";
import { LANGUAGES } from "./languages.ts";
import { PYTHON } from "./python.ts";
import { SYSTEMS } from "./systems.ts";

export function installIn(call: Call): Run | undefined {
  return call.shell.runs.find((run) => formOf(run, [JAVASCRIPT, PYTHON, LANGUAGES, SYSTEMS])) ??
    stagesIn(call).find(({ stage }) => stage === "ship")?.run;
}
