/** Installs Riegel into a project, or upgrades it there. */
import { resolve } from "#kit/path.ts";
import { command, runIfMain } from "#kit/script.ts";
import { install, INSTALL_OPTIONS } from "./lib/installer.ts";

export const script = command({
  summary: "Installs or upgrades Riegel in a project (the current folder by default), and proves it live.",
  operands: "[project]",
  options: INSTALL_OPTIONS,
  run: (context) => install(resolve(context.cwd, context.operands[0] ?? "."), context, false),
});

runIfMain(import.meta, script);
