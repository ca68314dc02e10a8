/** Installs Riegel into a project, or upgrades it there. */
import { command, runScriptIfMain } from "#kit/cli/command.ts";
import { resolve } from "#kit/util/path.ts";
import { install, INSTALL_OPTIONS } from "./lib/install/installer.ts";

export const script = command({
  summary: "Installs or upgrades Riegel in a project (the current folder by default), and proves it live.",
  operands: "[project]",
  options: INSTALL_OPTIONS,
  run: (context) => install(resolve(context.cwd, context.operands[0] ?? "."), context, false),
});

runScriptIfMain(import.meta, script);
