/** What in a shell call installs, removes, upgrades or publishes a package. */
import type { Run } from "#kit/activity.ts";
import { formOf } from "#kit/forms.ts";
import type { Call } from "#kit/hook.ts";
import { stagesIn } from "#kit/stages.ts";
import { JAVASCRIPT } from "./programs/javascript.ts";
import { LANGUAGES } from "./programs/languages.ts";
import { PYTHON } from "./programs/python.ts";
import { SYSTEMS } from "./programs/systems.ts";

export function installIn(call: Call): Run | undefined {
  return call.shell.runs.find((run) => formOf(run, [JAVASCRIPT, PYTHON, LANGUAGES, SYSTEMS])) ??
    stagesIn(call).find(({ stage }) => stage === "ship")?.run;
}
