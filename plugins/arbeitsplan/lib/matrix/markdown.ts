/** The report as Markdown, with the verdict before any table. */
import { replaceFile } from "#kit/fs/files.ts";
import { printable } from "#kit/util/quote.ts";
import { join } from "#kit/util/path.ts";
import type { Matrix } from "./file.ts";
import type { Comparison, MatrixReport, Rate } from "./report.ts";

const plain = (text: string): string => printable(text).replace(/[\\`*_[\]<>|~&$]/g, "\\$&");
const percent = (rate: number): string => `${Math.round(rate * 100)}%`;
const points = (gap: number): string => `${gap > 0 ? "+" : ""}${Number((gap * 100).toFixed(1))}`;
const dollars = (usd: number | null): string => usd === null ? "unknown" : `$${usd.toFixed(usd < 1 ? 4 : 2)}`;

const MEANINGS: Record<Comparison["verdict"], string> = {
  better: "It passes more often on these cases, by more than chance explains.",
  worse: "It passes less often on these cases, by more than chance explains.",
  noise: "Chance explains a difference of this size. That is not a finding, and does not show that the arms are equal.",
  ceiling: "Both arms pass nearly always, so these cases cannot show a gain. That is not a finding: use harder cases.",
  floor: "Both arms fail nearly always. That is not a finding: check the graders, or use easier cases.",
  saturated: "Each case is at a ceiling or a floor in both arms. That is not a finding: use cases in between.",
  unmeasured: "No case was measured in both arms, so nothing can be said.",
};

function sentences({ arm, baseline, verdict, compared, difference, interval, p, needed }: Comparison): string {
  return [
    `**${plain(arm)} against ${plain(baseline)}: ${verdict.toUpperCase()}.** ${MEANINGS[verdict]}`,
    interval &&
    `Difference ${points(difference!)} points (95% interval ${interval.map(points).join(" to ")}), ` +
      `p ${p! < 0.001 ? "< 0.001" : `= ${p!.toFixed(3)}`}, on ${compared} cells an arm.`,
    needed &&
    `A true difference of ${
      points(needed.forDifference).slice(1)
    } points would need about ${needed.repeats} repeats to show.`,
  ].filter(Boolean).join(" ");
}

function rateText({ passed, measured, rate, interval }: Rate): string {
  return interval ? `${passed}/${measured}, ${percent(rate!)} (${interval.map(percent).join(" to ")})` : "UNMEASURED";
}

function table(head: string[], rows: (string | number)[][]): string {
  return [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

export function markdownOf({ comparisons, arms, cases, unmeasured, notes, costUsd, complete }: MatrixReport): string {
  const list = (title: string, items: string[]): string[] =>
    items.length ? [`## ${title}`, items.map((item) => `- ${plain(item)}`).join("\n")] : [];
  return [
    `# Ablation matrix${complete ? "" : " (incomplete)"}`,
    ...comparisons.length ? comparisons.map(sentences) : ["There is one arm, so nothing is compared."],
    "## Arms",
    table(
      ["arm", "passed (95% interval)", "UNMEASURED", "not run", "cost", "cost a call", "seconds a call"],
      arms.map((arm) => [
        plain(arm.id),
        rateText(arm),
        arm.unmeasured,
        arm.notRun,
        dollars(arm.costUsd),
        dollars(arm.meanCostUsd),
        arm.meanSeconds?.toFixed(1) ?? "unknown",
      ]),
    ),
    `These cells cost ${dollars(costUsd)} by Claude Code's own count.`,
    "## Cases",
    table(
      ["case", ...arms.map(({ id }) => plain(id))],
      cases.map((item) => [plain(item.id), ...item.arms.map(rateText)]),
    ),
    ...list("UNMEASURED", unmeasured.map(({ arm, reason, cells }) => `${arm} (${cells}): ${reason}`)),
    ...list("Notes", notes),
  ].join("\n\n");
}

/** Saves the report with the matrix's results. Returns the path of the one for people. */
export function writeReport({ results }: Matrix, report: MatrixReport): string {
  replaceFile(join(results, "report.json"), `${JSON.stringify(report, null, 2)}\n`);
  replaceFile(join(results, "report.md"), `${markdownOf(report)}\n`);
  return join(results, "report.md");
}
