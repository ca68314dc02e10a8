/** At a session's start, tells the user that Riegel is on, and keeps up what git does not carry. */
import { exists } from "#kit/fs/files.ts";
import { type Call, nudge, runIfMain } from "#kit/hook.ts";
import { standingChanges } from "#kit/project/held_changes.ts";
import { installs, launcherName } from "#kit/project/installs.ts";
import { LAYOUT, STATE } from "#kit/project/layout.ts";
import { hasSettingsAt } from "#kit/project/project.ts";
import { projectSettings } from "#kit/project/project_settings.ts";
import { foreignEntries, tendStateLink } from "#kit/project/state_upkeep.ts";
import { isTrusted } from "#kit/project/trust.ts";
import { join } from "#kit/util/path.ts";
import { excerpt, printable } from "#kit/util/quote.ts";

/** A pull that upgrades Riegel leaves the old lines in the clone's own settings, and then every hook would run twice. */
async function staleLines({ project }: Call): Promise<[path: string, text: string][]> {
  const { HOST_SETUP } = await import("#kit/hosts/setup.ts");
  const { readManifest } = await import("#kit/install/manifest.ts");
  const { registration } = readManifest(project.root);
  const [shared, local] = [HOST_SETUP.sharedFile, HOST_SETUP.localFile].map((name) => join(project.root, name));
  const isStale = HOST_SETUP.registrationProblems(shared, registration).length === 0 &&
    HOST_SETUP.registrationProblems(local, registration).some((problem) => problem.endsWith("altered"));
  return isStale ? [...HOST_SETUP.registrationEdits(project, registration)].filter(([path]) => path === local) : [];
}

/** A clone does not have the local settings, and `git clean -x` removes them. */
async function subfolderGap({ project: { root, repository }, host }: Call): Promise<string> {
  const { HOST_SETUP } = await import("#kit/hosts/setup.ts");
  const isMainCheckout = repository?.top === root && repository.commonDir === join(root, ".git");
  return host === HOST_SETUP.host && isMainCheckout && !exists(join(root, HOST_SETUP.localFile))
    ? ` Sessions that start in a subfolder are unguarded until you run ${launcherName()} repair.`
    : "";
}

export const hook = nudge({
  purpose:
    "Tells the user that Riegel is on, and keeps the link to the records and the clone's own registration current.",
  on: { SessionStart: ["*"] },
  async judge(call) {
    if (call.details.cause === "compact") return;
    const { profile = "solo" } = call.settings(projectSettings);
    const held = standingChanges(call.project).held.length
      ? ` A change to a guarded file is held; ${launcherName()} status names it.`
      : "";
    const on = `on, with the ${profile} profile. ${launcherName()} hooks lists the guards.${held}`;
    if (installs.away) {
      const waits = hasSettingsAt(call.project.root) && !isTrusted(call.project);
      return {
        notice: waits
          ? `${on} This project's settings can only tighten them until you run ${launcherName()} trust.`
          : on,
      };
    }
    if (!call.holderOf(LAYOUT.manifest)) return;
    const { rewrite } = await import("#kit/formats/json_edit.ts");
    // Damage is broken_install's to report.
    const stale = await staleLines(call).catch(() => []);
    const foreign = foreignEntries(call.project).join(", ");
    return [
      { notice: on + await subfolderGap(call) },
      {
        notice: foreign &&
          printable(
            `${
              excerpt(foreign, 200)
            } in ${STATE}/ is not Riegel's, so ${STATE}/ is now your project's own folder, which git sees.`,
          ),
        effects: [() => void tendStateLink(call.project), ...stale.map(([path, text]) => () => rewrite(path, text))]
          .map((run) => ({ run, quiet: true })),
      },
    ];
  },
});

runIfMain(import.meta, hook);
