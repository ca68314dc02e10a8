/** The launcher's help: lists the scripts that are there. */
import { command, runScriptIfMain } from "#kit/cli/command.ts";
import { harnessOf, scriptsIn, summaryLines, unitsOf } from "#kit/engine/registry.ts";
import { readDocument } from "#kit/formats/json_documents.ts";
import { readManifest } from "#kit/install/manifest.ts";
import { launcherName } from "#kit/project/installs.ts";
import { isInstalledAt } from "#kit/project/project.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { basename, dirname, join } from "#kit/util/path.ts";

const OF_THE_PACKAGE = ["install", "build_local", "lint_plugins"];

const versionAt = (root: string): string =>
  isInstalledAt(root) ? readManifest(root).riegel : Object(readDocument(join(root, "package.json"))).version;

export const script = command({
  summary: "Lists these scripts.",
  operands: "[misspelt]",
  options: { "--version": "print Riegel's version instead" },
  async run({ operands: [misspelt], flag, print, err }): Promise<number> {
    const harness = harnessOf(import.meta);
    if (flag("version")) return print(versionAt(dirname(harness))), 0;
    const units = unitsOf(harness).map((unit) => ({ unit, scripts: scriptsIn(join(unit, "scripts")) }));
    if (misspelt !== undefined) {
      const names = units.flatMap(({ scripts }) => scripts.map(({ name }) => name));
      err(
        OF_THE_PACKAGE.includes(misspelt)
          ? `riegel: ${misspelt} is not part of an install. Run \`riegel ${misspelt}\` from the package, ` +
            `or \`node scripts/bin.js ${misspelt}\` in a clone of Riegel.\n`
          : `riegel: ${unknownName("script", misspelt, names)} \`${launcherName()} --help\` lists them all.\n`,
      );
      return 2;
    }
    print(`usage: ${launcherName()} <script> [--help]`);
    for (const { unit, scripts } of units.filter(({ scripts }) => scripts.length)) {
      const heading = unit === harness ? [] : [`The ${basename(unit)} plugin:`];
      ["", ...heading, ...await summaryLines(scripts)].forEach((line) => print(line));
    }
    return 0;
  },
});

runScriptIfMain(import.meta, script);
