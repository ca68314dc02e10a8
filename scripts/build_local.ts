/** The human's verb that takes a team's own guards into the dispatcher and the manifest. */
import { Refusal } from "#kit/errors.ts";
import { readManifest } from "#kit/manifest.ts";
import { resolve } from "#kit/path.ts";
import { findUp } from "#kit/places.ts";
import { isInstalledAt } from "#kit/project.ts";
import { command, runIfMain } from "#kit/script.ts";
import { install } from "./lib/installer.ts";

export const script = command({
  summary:
    "Tests and compiles the guards in a project's harness/local/, and installs this Riegel with them. For humans only.",
  operands: "[project]",
  options: { "--dry-run": "only test and compile them" },
  run(context): Promise<number> {
    const start = resolve(context.cwd, context.operands[0] ?? ".");
    const root = findUp(start, isInstalledAt);
    if (!root) throw new Refusal(`Riegel is not installed in ${start}`);
    return install(root, context, false, { form: readManifest(root).form, acceptsLocal: true });
  },
});

runIfMain(import.meta, script);
