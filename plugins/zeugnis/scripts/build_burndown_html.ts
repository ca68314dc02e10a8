/** Draws the cycle's ledger, and the last mutation hardening, as one self-contained page. */
import { command, runScriptIfMain } from "#kit/cli/command.ts";
import { page } from "#kit/report/page.ts";
import { readLedger } from "../lib/cycle/ledger.ts";
import { rootFrom } from "../lib/cycle/script_support.ts";
import { auditsOf } from "../lib/cycle/standing.ts";
import { readShownSummary } from "../lib/mutation/shown_summary.ts";
import { writeOutput } from "../lib/output.ts";
import { ledgerView } from "../lib/pages/ledger_view.ts";
import { mutationView } from "../lib/pages/mutation_view.ts";

const REPORT = "reports/BURNDOWN.html";

export const script = command({
  summary: "Draws zeugnis's ledger and mutation scores as a page, and prints its path.",
  operands: "[root]",
  run(context): void {
    const root = rootFrom(context, context.operands[0]);
    const hardening = readShownSummary(root);
    const views = [ledgerView(readLedger(root), auditsOf(root)), ...hardening ? [mutationView(hardening)] : []];
    const html = page({
      title: "zeugnis burndown",
      views,
      panels: Object.assign({}, ...views.map(({ panels }) => panels)),
      style: views.map(({ style }) => style).join(""),
      search: hardening ? "Search this view" : "Search findings",
    });
    context.print(writeOutput(root, REPORT, html));
  },
});

runScriptIfMain(import.meta, script);
