/** Builds the symbol index that the auditors share, or looks a name up in it. */
import { command, JSON_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { printable } from "#kit/util/quote.ts";
import { linesOf, rootOf } from "../lib/audit/audit.ts";
import { OUTPUT } from "../lib/output.ts";
import { INDEX, symbolIndex } from "../lib/symbols/symbol_index.ts";

export const script = command({
  summary: "Builds the symbol index that the auditors share, unless it is current.",
  operands: "[root]",
  options: { "--find <name>": "print where a name, or Class.method, is defined; exit 1 if nowhere", ...JSON_OPTION },
  async run(context): Promise<number> {
    const { index: { symbols, unchecked }, built } = await symbolIndex(rootOf(context));
    const [wanted, path] = [context.value("find"), `${OUTPUT}/${INDEX}`];
    const gaps = linesOf({ findings: [], unchecked });
    if (wanted === undefined) {
      const line = `${built ? "built" : "reused"} ${path}: ${symbols.length} symbols`;
      context.report({ path, built, symbolCount: symbols.length, unchecked }, [...gaps, line]);
      return 0;
    }
    const matches = symbols.filter(({ name }) => name === wanted || name.endsWith(`.${wanted}`));
    const lines = matches.map(({ file, line, kind, name, signature }) =>
      `${file}:${line} ${kind} ${name}: ${signature}`
    );
    context.report(
      { built, matches, unchecked },
      [...gaps, ...lines.length ? lines : [`no definition of ${wanted}`]].map(printable),
    );
    return matches.length ? 0 : 1;
  },
});

runScriptIfMain(import.meta, script);
