/** The human's answer to a trip of integrity_guard, when the change is to stay. */
import { command, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { actorOf } from "#kit/project/actor.ts";
import { openTrips, trips } from "#kit/project/tamper_alerts.ts";
import { appendTrace } from "#kit/project/trace.ts";
import { relative } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { requireHuman } from "../lib/require_human.ts";

export const script = command({
  summary: "Accepts the changes that tripped integrity_guard, so that agents may write again. For humans only.",
  options: ROOT_OPTION,
  run(context): void {
    const project = context.project();
    requireHuman(project, context.env);
    const open = openTrips(project).filter(({ paths }) => paths.length > 0);
    for (const { id, paths } of open) {
      const note = paths.map((path) => relative(project.root, path)).join(", ");
      appendTrace(project, {
        actor: actorOf(project, context.env),
        event: "gate_override",
        hook: "integrity_guard",
        note: `accepted ${note}`,
      });
      trips.remove(project, id);
      context.print(printable(`Accepted the change to ${note}`));
    }
    if (open.length === 0) context.print("Nothing is waiting to be accepted.");
  },
});

runScriptIfMain(import.meta, script);
