/** Draws the cycle's ledger as one self-contained page. */
import { page } from "#kit/page.ts";
import { command, runIfMain } from "#kit/script.ts";
import { rootFrom } from "../lib/cycle_script.ts";
import { readLedger } from "../lib/ledger.ts";
import { ledgerView } from "../lib/ledger_view.ts";
import { writeOutput } from "../lib/output.ts";
import { auditsOf } from "../lib/standing.ts";

const REPORT = "reports/BURNDOWN.html";

export const script = command({
  summary: "Draws zeugnis's ledger as a page, and prints its path.",
  operands: "[root]",
  run(context): void {
    const root = rootFrom(context, context.operands[0]);
    const views = [ledgerView(readLedger(root), auditsOf(root))];
    const html = page({
      title: "zeugnis burndown",
      views,
      panels: Object.assign({}, ...views.map(({ panels }) => panels)),
      style: views.map(({ style }) => style).join(""),
      search: "Search findings",
    });
    context.print(writeOutput(root, REPORT, html));
  },
});

runIfMain(import.meta, script);
