/** The human's word that a project's settings, commands and code may count under the user's own install. */
import { command, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { actorOf } from "#kit/project/actor.ts";
import { installs } from "#kit/project/installs.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { appendTrace } from "#kit/project/trace.ts";
import { setTrust } from "#kit/project/trust.ts";
import { Refusal } from "#kit/util/errors.ts";
import { printable } from "#kit/util/quote.ts";
import { requireHuman } from "../lib/require_human.ts";

export const script = command({
  summary: "Lets this project's settings loosen your guards, and its checks and own guards run. For humans only.",
  options: { "--revoke": "take that back", ...ROOT_OPTION },
  run(context): void {
    if (!installs.home) throw new Refusal("there is no install of your own to tell; `riegel install --user` makes one");
    const [project, trusts] = [context.project(), !context.flag("revoke")];
    requireHuman(project, context.env);
    setTrust(project, trusts);
    const note = trusts ? "trusted this project" : "revoked the trust in this project";
    appendTrace(project, { actor: actorOf(project, context.env), event: "gate_config_loaded", hook: "trust", note });
    const means = trusts ? `counts in full, now and after any pull` : "can only tighten your guards";
    context.print(printable(`${LAYOUT.code}/ in ${project.root} ${means}.`));
  },
});

runScriptIfMain(import.meta, script);
