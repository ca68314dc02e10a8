/** Draws the cycle's ledger, and the last mutation hardening, as one self-contained page. */
import { command, runScriptIfMain } from "#kit/cli/command.ts";
import { page } from "#kit/report/page.ts";
import { readLedger } from "../lib/cycle/ledger.ts";
import { rootFrom } from "../lib/cycle/script_support.ts";
import { auditsOf } from "../lib/cycle/standing.ts";
import { readShownSummary } from "../lib/mutation/shown_summary.ts";
import { writeOutput } from "../lib/output.ts";
import { ledgerView, type View } from "../lib/pages/ledger_view.ts";
import { mutationView } from "../lib/pages/mutation_view.ts";
import { Unreadable } from "#kit/util/errors.ts";
import { HARDEN } from "../lib/cycle/passes.ts";

const REPORT = "reports/BURNDOWN.html";

/** A summary that cannot be read costs the page only its own view. */
function hardeningView(root: string): { view?: View; note?: string } | undefined {
  try {
    const summary = readShownSummary(root);
    return summary && { view: mutationView(summary) };
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    return {
      note: `The mutation summary cannot be read, so its view is left out: ${error.message.replace(`${root}/`, "")}`,
    };
  }
}

export const script = command({
  summary: "Draws zeugnis's ledger and mutation scores as a page, and prints its path.",
  operands: "[root]",
  run(context): void {
    const root = rootFrom(context, context.operands[0]);
    const [ledger, audits] = [readLedger(root), auditsOf(root)];
    const hardening = hardeningView(root);
    const hasAudited = audits.some(({ writtenAt }) => writtenAt) ||
      ledger.passes.some(({ domain }) => domain !== HARDEN);
    const views = [ledgerView(ledger, audits, hardening?.note), ...hardening?.view ? [hardening.view] : []];
    if (!hasAudited) views.reverse();
    const html = page({
      title: "zeugnis burndown",
      views,
      panels: Object.assign({}, ...views.map(({ panels }) => panels)),
      style: views.map(({ style }) => style).join(""),
      search: views.length > 1 ? "Search this view" : "Search findings",
    });
    context.print(writeOutput(root, REPORT, html));
  },
});

runScriptIfMain(import.meta, script);
