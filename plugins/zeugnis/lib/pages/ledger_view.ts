/** The burndown page's Ledger view. */
import { scaleLinear } from "d3-scale";
import { line } from "d3-shape";
import {
  badge,
  card,
  legend,
  type Markup,
  markup,
  opens,
  type Part,
  tiles,
  type Tone,
  verdict,
} from "#kit/report/page.ts";
import { mask } from "#kit/util/secrets.ts";
import { plural } from "#kit/util/text.ts";
import type { Ledger, Pass, TrackedFinding } from "../cycle/ledger.ts";
import { type Audit, newsOf, obstacles, stateOf } from "../cycle/standing.ts";

export interface View {
  id: string;
  label: string;
  body: Part;
  panels: Record<string, Part>;
  style: string;
}

const TONES: Record<TrackedFinding["status"], Tone> = { escalated: "bad", open: "warn", closed: "good" };
const SEVERITIES = ["High", "Medium", "Low"];
/** Each point is a button, and needs this much room. */
const REM_A_PASS = 2.2;

const STYLE = `
.chart { padding: 1.2rem 1.2rem 2.2rem 2.8rem; }
.plot { position: relative; height: 14rem; }
.plot svg { position: absolute; width: 100%; height: 100%; overflow: visible; }
.plot path, .plot line { fill: none; vector-effect: non-scaling-stroke; stroke: var(--line); }
.plot path { stroke: var(--series-1); stroke-width: 2.5; }
.tick { position: absolute; color: var(--soft); font-size: .85rem; white-space: nowrap; translate: -50% .9rem; top: 100%; }
.tick.y { right: calc(100% + 1.1rem); translate: 0 -50%; }
.pass { position: absolute; top: 0; height: 100%; width: 0; }
.pass button { position: absolute; translate: -50% -50%; width: 1.6rem; height: 1.6rem; padding: 0; border-radius: 50%; border: 2px solid var(--series-1); text-align: center; font-size: .75rem; line-height: 1; white-space: nowrap; }
.pass:is(:hover, :focus-within) { z-index: 1; }
.pass:is(:hover, :focus-within)::before { content: ""; position: absolute; height: 100%; border-left: 1px dashed var(--soft); }
.tip { display: none; position: absolute; left: 1.1rem; width: 9.5rem; padding: .3rem .5rem; font-size: .8rem; background: var(--card); border: 1px solid var(--soft); border-radius: var(--round); pointer-events: none; }
.late .tip { left: auto; right: 1.1rem; }
.pass:is(:hover, :focus-within) button[aria-expanded=false] + .tip { display: block; }
.facts { display: grid; grid-template-columns: auto 1fr; gap: .1rem 1rem; margin: .5rem 0; }
.facts dd { margin: 0; }
`;

function facts(rows: [string, Part][]): Markup {
  const known = rows.filter(([, value]) => value !== undefined);
  return markup`<dl class="facts">${known.map(([name, value]) => markup`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;
}

function verdictOf(ledger: Ledger, audits: Audit[], open: number, escalated: number, note?: string): Markup {
  const reasons = obstacles(ledger, audits);
  const last = ledger.passes.at(-1);
  const unchecked = new Set(audits.flatMap((audit) => audit.unchecked.map(({ file }) => file))).size;
  const left = plural(open + escalated, "finding remains", "findings remain");
  const state = stateOf(ledger, audits);
  const [tone, words]: [Tone, string] = !last
    ? ["none", `No pass has been recorded yet.${open ? ` The audits have confirmed ${plural(open, "finding")}.` : ""}`]
    : state === "converged"
    ? ["good", `Converged after ${plural(ledger.totalPasses, "pass", "passes")}. ${left}.`]
    : state !== "stalled"
    ? [
      "warn",
      `${state === "continuing" ? "Continuing" : "Pass cap reached"}: the last pass closed ${
        last.closed || "nothing"
      }, and ${left}.`,
    ]
    : open + escalated
    ? ["bad", `Stalled: the last pass closed ${last.closed || "nothing"}, and ${left}.`]
    : ["warn", "Stalled, although no recorded finding is open."];
  return verdict(
    tone,
    words,
    last && reasons.length > 0 && `What stands in the way: ${reasons.join("; ")}.`,
    escalated > 0 && "An escalated finding came back more often than the limit allows. The cycle will never close it.",
    unchecked > 0 && `${plural(unchecked, "file")} could not be checked; the audits' reports list them.`,
    note,
  );
}

/** After each pass, how many of today's closed findings were closed for good. A last entry adds those that no pass closed. */
function totalsOf({ passes, findings }: Ledger): number[] {
  const closed = Object.keys(findings).filter((id) => findings[id].status === "closed");
  const closers = new Map(
    passes.flatMap(({ outcomes = [] }, at) =>
      outcomes.filter(({ outcome }) => outcome === "fixed" || outcome === "gone").map((
        { findingId },
      ) => [findingId, at])
    ),
  );
  let sum = 0;
  const totals = passes.map((pass, at) => {
    sum += pass.outcomes
      ? closed.filter((id) => closers.get(id) === at && !findings[id].resolution).length
      : pass.closed;
    return Math.min(sum, closed.length);
  });
  return sum < closed.length ? [...totals, closed.length] : totals;
}

function chart(passes: Pass[], totals: number[]): Markup {
  const x = scaleLinear([0, totals.length], [0, 100]);
  const y = scaleLinear([0, Math.max(totals.at(-1)!, 1)], [100, 0]).nice(4);
  const ticks = y.ticks(4).filter(Number.isInteger);
  const path = line<number>((_, index) => x(index), y)([0, ...totals]);
  const points = totals.map((total, index) => {
    const { passNumber = "now", domain } = passes[index] ?? {};
    const words = `${domain ? `Pass ${passNumber}, ${domain}` : "Outside any pass"}: ${
      total - (totals[index - 1] ?? 0)
    } closed, ${total} in all`;
    const top = y(totals[index]);
    return markup`<div class="pass${x(index + 1) > 50 && " late"}" style="left:${
      x(index + 1)
    }%"><button type="button" id="pass-${index + 1}" style="top:${top}%" aria-label="${words}" ${
      opens(`pass-${index}`)
    }>${totals[index]}</button><span class="tip" aria-hidden="true" style="top:${
      Math.min(top, 60)
    }%">${words}</span><span class="tick">${passNumber}</span></div>`;
  });
  const grid = ticks.map((tick) => markup`<line x2="100" y1="${y(tick)}" y2="${y(tick)}"/>`);
  const labels = ticks.map((tick) => markup`<span class="tick y" style="top:${y(tick)}%">${tick}</span>`);
  const drawing =
    markup`<svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">${grid}<path d="${path}"/></svg>`;
  return markup`<div class="scroll" data-scroll-end><div class="chart" style="min-width:${
    4 + totals.length * REM_A_PASS
  }rem"><div class="plot">${drawing}${labels}${points}</div></div></div><p class="soft">Across: the pass. Up: findings closed so far. Choose a point for its details.</p>`;
}

export function ledgerView(ledger: Ledger, audits: Audit[], note?: string): View {
  const { passes } = ledger;
  const rank = ({ status, severity = "" }: TrackedFinding): number =>
    Object.keys(TONES).indexOf(status) * 4 + (SEVERITIES.indexOf(severity) + 4) % 4;
  const news = audits.flatMap((audit) =>
    newsOf(ledger, audit).filter(({ id }) => !ledger.findings[id]).map((
      each,
    ): [string, TrackedFinding] => [each.id, { ...each, status: "open", domain: audit.domain }])
  );
  const findings = [...Object.entries(ledger.findings), ...news].sort(([, a], [, b]) => rank(a) - rank(b))
    .map(([id, entry], index) => ({ ...entry, id, anchor: `finding-${index}` }));
  const count = (status: string): number => findings.filter((each) => each.status === status).length;
  const totals = totalsOf(ledger);
  const panels = passes.map(({ passNumber, domain, mode, at, closed, fixOrDraftOutcomes, outcomes = [] }, index) => {
    const done = new Map(outcomes.map(({ findingId, outcome }) => [findingId, outcome]));
    const own = findings.filter((each) => each.domain === domain).map(({ id, anchor, status }) =>
      markup`<li><a href="#${anchor}">${id}</a> ${badge(TONES[status], status)}${
        done.has(id) && `, ${done.get(id)} in this pass`
      }</li>`
    );
    const figures = facts([
      ["Mode", mode],
      ["Recorded", at],
      ["Closed", closed],
      ["Closed in all", totals[index]],
      ["Fixed or drafted", fixOrDraftOutcomes],
    ]);
    const list = own.length ? markup`<ul>${own}</ul>` : markup`<p>None.</p>`;
    return [
      `pass-${index}`,
      markup`<h2>Pass ${passNumber}: ${domain}</h2>${figures}<h3>This audit's findings today</h3>${list}`,
    ];
  });
  const resolved = findings.filter(({ resolution }) => resolution).map(({ id, anchor }) =>
    markup`<li><a href="#${anchor}">${id}</a></li>`
  );
  panels.push([`pass-${passes.length}`, markup`<h2>Resolved by a human</h2><ul>${resolved}</ul>`]);
  const rows = findings.map((each) => {
    const details = facts([
      ["Evidence", markup`<code>${mask(each.evidence ?? "none recorded")}</code>`],
      ["Audit", each.domain],
      ["Category", each.category],
      ["Times reopened", each.reopenCount ?? 0],
      ["Blocked because", each.blockReason && mask(each.blockReason)],
      ["Resolved by a human", each.resolution && mask(each.resolution)],
    ]);
    return markup`<details id="${each.anchor}" data-searchable="${each.status}"><summary>${
      badge(TONES[each.status], each.status)
    } ${each.severity} <code>${each.id}</code> ${
      mask(each.title ?? each.category ?? "")
    }</summary>${details}</details>`;
  });
  const unverified = audits.flatMap((audit) => audit.unverified).map(({ title, evidence }) =>
    markup`<li data-searchable>${mask(title)} <code>${mask(evidence)}</code></li>`
  );
  const meanings = legend([
    [badge("bad", "escalated"), " needs a human"],
    [badge("warn", "open"), " found, drafted or blocked"],
    [badge("good", "closed"), " fixed, gone or resolved"],
  ]);
  const body = [
    verdictOf(ledger, audits, count("open"), count("escalated"), note),
    tiles([["Passes", ledger.totalPasses], ["Closed", count("closed")], ["Open", count("open")], [
      "Escalated",
      count("escalated"),
    ]]),
    passes.length > 0 && card("Cumulative closed findings", chart(passes, totals)),
    card("Findings", meanings, rows.length ? rows : markup`<p>None has been recorded.</p>`),
    unverified.length > 0 && card("Unverified, and not counted", markup`<ul>${unverified}</ul>`),
  ];
  return { id: "ledger", label: "Ledger", body, panels: Object.fromEntries(panels), style: STYLE };
}
