/** The human's answer to a held change or a trip, when the change is to stay. */
import { command, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { allHosts } from "#kit/hosts/hosts.ts";
import { storeAccepted } from "#kit/project/accepted_files.ts";
import { actorOf } from "#kit/project/actor.ts";
import { fileKey, LOST } from "#kit/project/file_state.ts";
import { earlierTrips, heldChanges } from "#kit/project/held_changes.ts";
import { appendTrace } from "#kit/project/trace.ts";
import { relative } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { versionOf } from "../lib/integrity/findings.ts";
import { lookNow } from "../lib/integrity/review.ts";
import { requireHuman } from "../lib/require_human.ts";

export const script = command({
  summary: "Accepts the held changes to guarded files, and ends any trip. For humans only.",
  options: { "--dry-run": "only list them", ...ROOT_OPTION },
  run(context): void {
    const project = context.project();
    requireHuman(project, context.env);
    const held = lookNow(project, context.env);
    if (context.flag("dry-run") && held.length) {
      return held.forEach(({ path }) => context.print(printable(`Held: ${relative(project.root, path)}`)));
    }
    for (const { path, root, after } of held) {
      const note = relative(project.root, path);
      const actor = actorOf(project, context.env);
      appendTrace(project, { actor, event: "gate_override", hook: "integrity_guard", note: `accepted ${note}` });
      const host = allHosts().find(({ offSwitches }) =>
        offSwitches.isProjectFile(path) || offSwitches.files(root, context.env).includes(path)
      );
      const version = versionOf(path, host);
      // What has been written since the list was made is not what the user is accepting.
      if (version.state === after) storeAccepted(project, path, version);
      if (after === LOST) heldChanges.remove(project, fileKey(project.state, path));
      context.print(printable(`Accepted the change to ${note}`));
    }
    for (const id of earlierTrips.ids(project)) earlierTrips.remove(project, id);
    if (held.length === 0) context.print("Nothing is waiting to be accepted.");
  },
});

runScriptIfMain(import.meta, script);
