/** At a session's start, compares the installed files and the registration with the manifest. Settings are the user's own. */
import { nudgeOnce } from "#kit/engine/nudges.ts";
import type { Environment } from "#kit/fs/real_path.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { codeRootOf, installs, launcherName } from "#kit/project/installs.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { messageOf } from "#kit/util/errors.ts";
import { excerpt } from "#kit/util/quote.ts";

async function problemsOf(root: string, env: Environment): Promise<string[]> {
  const { isUserFile, readManifest } = await import("#kit/install/manifest.ts");
  const { driftOf, installedFiles } = await import("#kit/install/tree_hashes.ts");
  const { registrationProblems } = await import("#kit/hosts/setup.ts");
  const manifest = readManifest(root);
  return [
    ...driftOf(root, manifest.files, installedFiles(root)).filter(({ path }) => !isUserFile(path)).map((
      { kind, path },
    ) => `${kind}: ${path}`),
    ...registrationProblems(root, manifest, env),
  ];
}

export const hook = nudge({
  purpose: "Says so at a session's start when the install is damaged.",
  on: { SessionStart: ["*"] },
  async judge(call) {
    if (call.details.cause === "compact") return;
    const root = codeRootOf(call.project.root);
    if (installs.away ? root !== installs.user : !call.holderOf(LAYOUT.launcher) && !call.holderOf(LAYOUT.manifest)) {
      return;
    }
    const [first, ...more] = await problemsOf(root, call.env).catch((error) => [messageOf(error)]);
    if (!first) return;
    const what = `${excerpt(first, 160)}${more.length ? `, and ${more.length} more` : ""}`;
    const verdict = nudgeOnce(
      call,
      "broken install",
      `Riegel's install is damaged (${what}), so a guard may be off. Tell the user; \`${
        call.riegel("verify_install")
      }\` lists the damage, and \`${call.riegel("repair")}\` mends it.`,
    );
    return verdict && { ...verdict, notice: `The install is damaged. Run ${launcherName()} verify_install.` };
  },
});

runIfMain(import.meta, hook);
