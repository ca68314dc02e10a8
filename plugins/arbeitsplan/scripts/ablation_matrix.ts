/** Answers "does this plugin or prompt help?": cases by arms by repeats, each a fresh `claude -p`. */
import { command, JSON_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { UsageError } from "#kit/util/errors.ts";
import { resolve } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { type Cell, cellsOf, isMeasured } from "../lib/matrix/cells.ts";
import { type Matrix, readMatrix } from "../lib/matrix/file.ts";
import { markdownOf, writeReport } from "../lib/matrix/markdown.ts";
import { reportOn } from "../lib/matrix/report.ts";
import { sweep } from "../lib/matrix/sweep.ts";

function planOf({ cases, arms, repeats, maxCallUsd, parallel }: Matrix, cells: Cell[]) {
  const open = cells.filter((cell) => !isMeasured(cell));
  const changed = open.filter((cell) => cell.changed);
  const counts = { cells: cells.length, kept: cells.length - open.length, changed: changed.length };
  const calls = open.length && open.length + 1;
  const lines = [
    `${cases.length} cases x ${arms.length} arms x ${repeats} repeats = ${cells.length} cells, ${counts.kept} already measured.`,
    ...new Set(changed.map(({ item, arm }) => `Changed since it was measured: ${item.id} / ${arm.id}`)),
    calls ? `${calls} calls: 1 probe and ${open.length} cells, ${parallel} at a time.` : "0 calls.",
    ...calls && maxCallUsd ? [`Each stops once it has spent $${maxCallUsd}.`] : [],
  ];
  return { open, lines, data: { version: 1, ...counts, calls } };
}

export const script = command({
  summary: "Measures whether a plugin or a prompt helps: cases by arms by repeats, each a fresh claude -p.",
  operands: "<matrix.json>",
  options: {
    "--dry-run": "check the file, print the number of calls, and stop",
    "--report": "report on the cells that are there, with no call",
    "--out <folder>": "where results go; by default <matrix>.results beside the file",
    "--claude <program>": "the Claude Code to run; by default claude on the PATH",
    ...JSON_OPTION,
  },
  async run({ operands: [file], cwd, env, flag, value, report, err }): Promise<number> {
    if (flag("dry-run") && flag("report")) throw new UsageError("give --dry-run or --report, not both");
    const out = value("out");
    const matrix = readMatrix(resolve(cwd, file), out ? resolve(cwd, out) : undefined);
    const { open, lines, data } = planOf(matrix, cellsOf(matrix));
    if (flag("dry-run")) {
      report(data, lines);
      return 0;
    }
    const say = (line: string): void => err(`${printable(line)}\n`);
    if (!flag("report")) {
      lines.forEach(say);
      const name = value("claude") || "claude";
      if (open.length) await sweep(matrix, open, { program: name.includes("/") ? resolve(cwd, name) : name, env, say });
    }
    const found = reportOn(matrix, cellsOf(matrix));
    const markdown = markdownOf(found);
    if (!flag("report")) {
      writeReport(matrix, found);
      say(`Results are in ${matrix.results}`);
    }
    report(found, [markdown]);
    return found.complete ? 0 : 1;
  },
});

runScriptIfMain(import.meta, script);
