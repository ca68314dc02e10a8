/** The launcher's help: lists the scripts that are there. */
import { unknownName } from "#kit/nearest.ts";
import { join } from "#kit/path.ts";
import { harnessOf, scriptsIn, summaryLines, unitsOf } from "#kit/registry.ts";
import { command, runIfMain } from "#kit/script.ts";

export const script = command({
  summary: "Lists these scripts.",
  operands: "[misspelt]",
  async run({ operands: [misspelt], print, err }): Promise<number> {
    const scripts = unitsOf(harnessOf(import.meta)).flatMap((unit) => scriptsIn(join(unit, "scripts")));
    if (misspelt !== undefined) {
      err(`riegel: ${unknownName("script", misspelt, scripts.map(({ name }) => name))}\n`);
      return 2;
    }
    ["usage: harness/riegel <script> [--help]", "", ...await summaryLines(scripts)].forEach((line) => print(line));
    return 0;
  },
});

runIfMain(import.meta, script);
