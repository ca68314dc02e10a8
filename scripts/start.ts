/** `npm start`: installs into the named project, or shows Riegel at work in a scratch one. */
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { command, runScriptIfMain } from "#kit/cli/command.ts";
import { git } from "#kit/git/process.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { UsageError } from "#kit/util/errors.ts";
import { join, resolve } from "#kit/util/path.ts";
import { shellLine } from "#kit/util/quote.ts";
import { install, INSTALL_OPTIONS } from "./lib/install/installer.ts";

export const script = command({
  summary: "Installs Riegel in a project and proves it live; without a project, in a scratch one.",
  operands: "[project]",
  options: INSTALL_OPTIONS,
  async run(context): Promise<number> {
    const [named] = context.operands;
    if (named !== undefined) return await install(resolve(context.cwd, named), context, true);
    if (context.flag("dry-run")) throw new UsageError("--dry-run needs a project");
    const scratch = mkdtempSync(join(context.env.TMPDIR || tmpdir(), "riegel-demo-"));
    git(scratch, ["init", "-q"]);
    const code = await install(scratch, context, true);
    context.print(
      `\nThat was a scratch project. Look around with: ${shellLine([join(scratch, LAYOUT.launcher), "log"])}`,
    );
    context.print("Guard your own with: npm start -- <project>");
    return code;
  },
});

runScriptIfMain(import.meta, script);
