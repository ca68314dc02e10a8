/** An analysis as Markdown, JSON or one page. Each ends with what was not measured. */
import { launcherName } from "#kit/project/installs.ts";
import { mdTable, mdText } from "#kit/report/markdown.ts";
import {
  badge,
  card,
  legend,
  markup,
  page,
  type Part,
  swatch,
  table,
  tiles,
  type Tone,
  verdict,
} from "#kit/report/page.ts";
import { plural } from "#kit/util/text.ts";
import { type Analysis, notMeasured, type Outcome } from "./analysis.ts";
import type { Table } from "./lens.ts";
import { TRACE_STYLE, traceTable } from "./trace_view.ts";

const WORDS: Record<Tone, string> = { good: "fine", warn: "worth a look", bad: "trouble", none: "for information" };
const STYLE = `
.bar { display: grid; grid-template-columns: calc(var(--digits) * 1ch) minmax(3rem, 16rem); justify-content: start; align-items: center; gap: .5rem; }
.bar .fill { height: .8em; border-radius: 3px; }
.card .tiles { margin-top: .8rem; }
.caption { display: flex; flex-wrap: wrap; gap: 0 1rem; justify-content: space-between; align-items: baseline; margin-top: .6rem; }
.caption .legend { margin: 0; color: var(--soft); }
.card th { color: var(--soft); font-weight: 400; white-space: nowrap; }
.card p > .badge { margin-right: .5em; }
.ranking :is(th, td):first-child { width: 38%; min-width: 9rem; }
.jumps { display: flex; flex-wrap: wrap; gap: .4rem 1.2rem; }`;

const period = ({ records, days }: Analysis): string =>
  `${plural(records, "record")} from the last ${plural(days, "day")}`;
const filled = ({ report }: Outcome): Table[] => report?.tables.filter(({ rows }) => rows.length) ?? [];

function markdown(analysis: Analysis): string {
  const sections = analysis.outcomes.flatMap((outcome) => [
    `## lens: ${outcome.title}`,
    outcome.report ? mdText(outcome.report.verdict) : `**FAILED:** ${mdText(outcome.error!)}`,
    outcome.report?.figures?.length &&
    `_${outcome.report.figures.map(([label, value]) => mdText(`${label}: ${value}`)).join(" · ")}_`,
    ...filled(outcome).map(({ title, heads, rows }) => `**${mdText(title)}:**\n\n${mdTable(heads, rows)}`),
  ]);
  const gaps = notMeasured(analysis, analysis.outcomes).map((line) => `- ${mdText(line)}`).join("\n");
  return `${
    ["# Telemetry", `${period(analysis)}.`, ...sections, "## NOT measured", gaps].filter(Boolean).join("\n\n")
  }\n`;
}

function json(analysis: Analysis): string {
  const { days, outcomes } = analysis;
  const each = outcomes.map((outcome) => ({
    lens: outcome.title,
    days,
    ...outcome.report?.data ?? { error: outcome.error },
    not_measured: notMeasured(analysis, [outcome]),
  }));
  const all = { lens: "all", days, lenses: each, not_measured: notMeasured(analysis, outcomes) };
  return `${JSON.stringify(each.length === 1 ? each[0] : all, null, 2)}\n`;
}

const grouped = (cell: string | number): string =>
  typeof cell === "number" && Number.isInteger(cell) ? cell.toLocaleString("en") : `${cell}`;

function drawn({ title, heads, rows, bars }: Table): Part {
  const size = (row: Table["rows"][number]): number => Number(row[bars!]) || 0;
  const most = rows.reduce((max, row) => Math.max(max, size(row)), 0);
  // One width for all numbers, or the bars of a table would differ in origin and scale.
  const digits = rows.reduce((max, row) => Math.max(max, grouped(row[bars ?? 0]).length), 4);
  const cells = rows.map((row) =>
    row.map((cell, column) =>
      column === bars && most
        ? markup`<span class="bar" style="--digits:${digits}">${
          grouped(cell)
        }<span class="fill series-1" style="width:${(100 * size(row) / most).toFixed(1)}%"></span></span>`
        : grouped(cell)
    )
  );
  const caption = markup`<div class="caption"><h3>${title}</h3>${
    most > 0 && legend([swatch("series-1", heads[bars!])])
  }</div>`;
  return markup`<div data-search-group class="${heads.length > 1 ? "ranking" : ""}">${caption}${
    table(title, heads, cells)
  }</div>`;
}

function section(outcome: Outcome): Part {
  const { title, report, error } = outcome;
  const figures = report?.tiles ?? report?.figures ?? [];
  const body = report
    ? [
      markup`<p>${badge(report.tone, WORDS[report.tone])} ${report.verdict}</p>`,
      figures.length > 0 && tiles(figures.map(([label, value]) => [label, grouped(value)])),
      filled(outcome).map(drawn),
    ]
    : markup`<p>${badge("bad", "failed")} ${error}</p>`;
  return markup`<div id="${title}" data-search-group>${card(title, body)}</div>`;
}

function html(analysis: Analysis): string {
  const { outcomes, trace, records } = analysis;
  const failed = outcomes.filter(({ report }) => !report).map(({ title }) => title);
  const flagged = outcomes.filter(({ report }) => report?.tone === "warn" || report?.tone === "bad").map(({ title }) =>
    title
  );
  const [tone, words]: [Tone, string] = failed.length
    ? ["bad", `Incomplete: ${failed.join(", ")} failed.`]
    : outcomes.length === 1
    ? [outcomes[0].report!.tone, outcomes[0].report!.verdict]
    : flagged.length
    ? ["warn", `Worth a look: ${flagged.join(", ")}.`]
    : records
    ? ["good", "Nothing stands out in what was measured."]
    : ["none", "Nothing has been recorded yet."];
  const jumps = outcomes.length > 1 &&
    markup`<span class="jumps">${outcomes.map(({ title }) => markup`<a href="#${title}">${title}</a>`)}</span>`;
  const gaps = card(
    "NOT measured",
    markup`<ul>${notMeasured(analysis, outcomes).map((line) => markup`<li>${line}</li>`)}</ul>`,
  );
  const rows = trace.newest;
  const extent = rows.length < trace.total
    ? `The newest ${rows.length} of ${trace.total} records of the trace. ${launcherName()} log has the rest.`
    : `The trace has ${plural(trace.total, "record")} in this period.`;
  return page({
    title: "Telemetry",
    search: "Search",
    style: STYLE + TRACE_STYLE,
    views: [
      {
        id: "lenses",
        label: "Lenses",
        body: [verdict(tone, words, `${period(analysis)}.`, jumps), outcomes.map(section), gaps],
      },
      {
        id: "trace",
        label: "Trace",
        body: [
          verdict("none", extent),
          rows.length > 0 && card("Trace", traceTable(rows)),
          gaps,
        ],
      },
    ],
  });
}

export const FORMATS: Record<string, (analysis: Analysis) => string> = { md: markdown, json, html };
