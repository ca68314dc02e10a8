/** The `riegel` bin: runs a script by its name. Inside a guarded project, the project's own copy of a script is the one. */
import { spawnSync } from "node:child_process";
import process from "node:process";
import { runHere } from "#kit/cli/command.ts";
import { scriptsIn, summaryLines, unitsOf } from "#kit/engine/registry.ts";
import { statOf } from "#kit/fs/files.ts";
import { findUp } from "#kit/fs/real_path.ts";
import { isMain } from "#kit/process/entry_point.ts";
import { userFolderOf } from "#kit/project/installs.ts";
import { layoutAt } from "#kit/project/layout.ts";
import { isInstalledAt } from "#kit/project/project.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { join, toFileUrl } from "#kit/util/path.ts";
import { PACKAGE, SOURCE_ROOT } from "./lib/source.ts";

/** These work on the checkout, or only start other scripts. */
const NOT_VERBS = /^(?:bin|riegel|start|verbs|bench.*)$/;
/** These always run from the package, as they are what is left when the project's copy is broken, gone or not there yet. */
const FROM_PACKAGE = [
  "install",
  "uninstall",
  "repair",
  "build",
  "build_local",
  "replay",
  "lint_plugins",
  "settings_schemas",
];

/** The project's own install, or else the user's. Trust is the user's to give. */
function installFor(verb: string): string | undefined {
  return (verb === "trust" ? undefined : findUp(process.cwd(), isInstalledAt)) ??
    [userFolderOf(process.env)].find(isInstalledAt);
}

export async function main([verb = "--help", ...args]: string[]): Promise<number> {
  if (verb === "help" && args.length) [verb, args] = [args[0], ["--help"]];
  const units = [SOURCE_ROOT, ...unitsOf(join(SOURCE_ROOT, "harness"))];
  const scripts = units.flatMap((unit) => scriptsIn(join(unit, "scripts"))).filter(({ name }) => !NOT_VERBS.test(name));
  if (["--help", "-h", "help", "--version"].includes(verb)) {
    console.log(
      verb === "--version"
        ? PACKAGE.version
        : ["usage: riegel <script> [--help]", "", ...await summaryLines(scripts)].join("\n"),
    );
    return 0;
  }
  const root = FROM_PACKAGE.includes(verb) ? undefined : installFor(verb);
  const launcher = root && layoutAt(root).launcher;
  if (launcher && statOf(launcher)) return spawnSync("sh", [launcher, verb, ...args], { stdio: "inherit" }).status ?? 1;
  const found = scripts.find(({ name }) => name === verb);
  if (!found) {
    console.error(`riegel: ${unknownName("script", verb, scripts.map(({ name }) => name))}`);
    return 2;
  }
  // In this process, as a second tsx would read the tsconfig.json of the folder that the user is in.
  return await runHere(found.path, (await import(toFileUrl(found.path).href)).script, args);
}

if (isMain(import.meta)) process.exitCode = await main(process.argv.slice(2));
