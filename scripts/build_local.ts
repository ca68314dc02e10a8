/** The human's verb that takes a team's own guards into the dispatcher and the manifest. */
import { command, runScriptIfMain } from "#kit/cli/command.ts";
import { findUp } from "#kit/fs/real_path.ts";
import { readManifest } from "#kit/install/manifest.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { isInstalledAt } from "#kit/project/project.ts";
import { Refusal } from "#kit/util/errors.ts";
import { resolve } from "#kit/util/path.ts";
import { install } from "./lib/install/installer.ts";

export const script = command({
  summary:
    `Tests and compiles the guards in a project's ${LAYOUT.ownGuards}/, and installs this Riegel with them. For humans only.`,
  operands: "[project]",
  options: { "--dry-run": "only test and compile them" },
  run(context): Promise<number> {
    const start = resolve(context.cwd, context.operands[0] ?? ".");
    const root = findUp(start, isInstalledAt);
    if (!root) throw new Refusal(`Riegel is not installed in ${start}`);
    return install(root, context, false, { form: readManifest(root).form, acceptsLocal: true });
  },
});

runScriptIfMain(import.meta, script);
