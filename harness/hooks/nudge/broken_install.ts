/** At a session's start, compares the installed files and the registration with the manifest. Settings are the user's own. */
import { nudgeOnce } from "#kit/engine/nudges.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { messageOf } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { excerpt } from "#kit/util/quote.ts";

async function problemsOf(root: string): Promise<string[]> {
  const { isUserFile, readManifest } = await import("#kit/install/manifest.ts");
  const { driftOf, installedFiles } = await import("#kit/install/tree_hashes.ts");
  const { HOST_SETUP } = await import("#kit/hosts/setup.ts");
  const { files, registration } = readManifest(root);
  return [
    ...driftOf(root, files, installedFiles(root)).filter(({ path }) => !isUserFile(path)).map(({ kind, path }) =>
      `${kind}: ${path}`
    ),
    ...HOST_SETUP.registrationProblems(join(root, HOST_SETUP.sharedFile), registration),
  ];
}

export const hook = nudge({
  purpose: "Says so at a session's start when the install is damaged.",
  on: { SessionStart: ["*"] },
  liveWhen: [LAYOUT.launcher, LAYOUT.manifest],
  async judge(call) {
    if (call.details.cause === "compact") return;
    const [first, ...more] = await problemsOf(call.project.root).catch((error) => [messageOf(error)]);
    if (!first) return;
    const what = `${excerpt(first, 160)}${more.length ? `, and ${more.length} more` : ""}`;
    const verdict = nudgeOnce(
      call,
      "broken install",
      `Riegel's install is damaged (${what}), so a guard may be off. Tell the user; \`${
        call.riegel("verify_install")
      }\` lists the damage, and \`${call.riegel("repair")}\` mends it.`,
    );
    return verdict && { ...verdict, notice: `The install is damaged. Run ${LAYOUT.launcher} verify_install.` };
  },
});

runIfMain(import.meta, hook);
