/** The burndown page's Mutation view. */
import {
  badge,
  card,
  legend,
  type Markup,
  markup,
  opens,
  type Part,
  swatch,
  table,
  tiles,
  verdict,
} from "#kit/report/page.ts";
import { mask } from "#kit/util/secrets.ts";
import { plural } from "#kit/util/text.ts";
import { percent } from "../mutation/formats.ts";
import type { Module, Shown, ShownSummary, Tally } from "../mutation/shown_summary.ts";
import type { View } from "./ledger_view.ts";
import { maskCode } from "../languages/mask_code.ts";

/** Of each list of a module. The summary has them all. */
const MAX_LISTED = 200;

const STYLE = `
.track { display: grid; grid-template-columns: 4rem 1fr 4rem; scroll-margin-top: 50vh; gap: .15rem .6rem; align-items: center; width: 100%; margin: 0 0 .5rem; padding: .5rem .7rem; }
.track .whole { grid-column: 1 / -1; }
.track .score { text-align: right; font-variant-numeric: tabular-nums; }
.track .badge { white-space: normal; }
.bar { display: flex; gap: 1px; height: .8rem; border-radius: 3px; overflow: hidden; background: var(--line); }
.mutant { border-top: 1px solid var(--line); padding: .35rem 0; }
.mutant p { margin: 0; }
.mutant del, .mutant ins { display: block; text-decoration: none; color: var(--tone); }
`;

const hidesUntested = ({ after }: Module): boolean => (after.score ?? 1) === 1 && after.untested + after.undecided > 0;

function warning({ after: { untested, undecided, score } }: Module): Markup {
  const hidden = [untested && plural(untested, "untested mutant"), undecided && `${undecided} with no verdict`];
  return badge("warn", `${score === null ? "No score, only" : "100% hides"} ${hidden.filter(Boolean).join(" and ")}`);
}

function verdictOf({ before, after, complete, modules, rejected, unreached }: ShownSummary): Markup {
  const kills = modules.reduce((sum, { killed }) => sum + killed.length, 0);
  const hiding = modules.filter((each) => hidesUntested(each) && each.after.score !== null).length;
  const unscored = modules.filter(hidesUntested).length - hiding;
  const score = after.score === null
    ? "No mutant was scored"
    : before.score === after.score
    ? `The score is ${percent(after)}`
    : `The score went from ${percent(before)} to ${percent(after)}`;
  const left = after.survived + after.untested + after.undecided;
  return verdict(
    !complete ? "bad" : after.score === null ? "none" : left || rejected.length ? "warn" : "good",
    `${complete ? "" : "Incomplete. "}${score}, with ${plural(kills, "proven kill")}.`,
    `${plural(after.survived, "mutant survives", "mutants survive")}. Outside the score are ${after.untested} that ` +
      `no test reaches and ${after.undecided} with no verdict. No lane reached ${unreached} of the living.`,
    hiding > 0 && `In ${plural(hiding, "module")}, a score of 100% hides mutants that were never tested.`,
    unscored > 0 && `In ${plural(unscored, "module")}, no mutant was tested at all.`,
    rejected.length > 0 && `${plural(rejected.length, "claim was", "claims were")} rejected.`,
  );
}

function bar(label: string, tally: Tally): Markup {
  const parts = { good: tally.caught, bad: tally.survived, warn: tally.untested, none: tally.undecided };
  const fills = Object.entries(parts).filter(([, count]) => count > 0).map(([tone, count]) =>
    markup`<span class="fill ${tone}" style="flex:${count}"></span>`
  );
  return markup`<span class="soft">${label}</span> <span class="bar">${fills}</span><span class="score">${
    percent(tally)
  }</span> `;
}

function mutantOf({ id, line, kind, diff, note }: Shown): Markup {
  const lines = maskCode(diff ?? "").split("\n").filter(Boolean).map((text) =>
    text[0] === "-"
      ? markup`<del class="bad">${text}</del>`
      : text[0] === "+"
      ? markup`<ins class="good">${text}</ins>`
      : `${text}\n`
  );
  return markup`<div class="mutant"><p>${
    line !== undefined && `Line ${line}: `
  }${kind} <code class="soft">${id}</code></p>${lines.length > 0 && markup`<pre>${lines}</pre>`}${
    note && markup`<p class="soft">${mask(note)}</p>`
  }</div>`;
}

function detailsOf(module: Module): Part {
  const { before, after, killed, alive, equivalent, unreached } = module;
  const list = (heading: Markup, mutants: Shown[]): Markup =>
    markup`<h3>${heading}</h3>${mutants.slice(0, MAX_LISTED).map(mutantOf)}${
      mutants.length > MAX_LISTED && markup`<p>The summary file lists ${mutants.length - MAX_LISTED} more.</p>`
    }`;
  const words = (label: string, tally: Tally): Markup =>
    markup`${label}: ${
      percent(tally)
    }, ${tally.caught} caught, ${tally.survived} survived, ${tally.untested} untested, ${tally.undecided} with no verdict.<br>`;
  const living = Math.max(alive.length, after.survived + after.untested - equivalent.length);
  return [
    hidesUntested(module) && markup`<p>${warning(module)}</p>`,
    markup`<p>${words("Before", before)}${words("After", after)}Reached by no lane: ${unreached}.</p>`,
    list(badge("good", `Killed by a proven test: ${killed.length}`), killed),
    list(badge("bad", `Still alive: ${living}`), alive),
    living > alive.length && markup`<p>The summary does not list ${living - alive.length} of them.</p>`,
    list(badge("none", `Judged equivalent: ${equivalent.length}`), equivalent),
  ];
}

export function mutationView(summary: ShownSummary): View {
  const { before, after, modules, incomplete, rejected, lanes, leftOut } = summary;
  const taken = new Set<string>();
  const tracks = modules.map((module, index) => {
    let id = `module-${module.name.replace(/[^\w.-]+/g, "-")}`;
    while (taken.has(id)) id += "-";
    taken.add(id);
    return markup`<div data-searchable><button type="button" class="track" id="${id}" ${
      opens(`module-${index}`)
    }><span class="whole"><code>${module.name}</code> ${hidesUntested(module) && warning(module)} ${
      incomplete.some(([shard]) => shard === module.shard) && badge("bad", "incomplete")
    }</span> ${bar("Before", module.before)}${bar("After", module.after)}</button></div>`;
  });
  const lists = modules.map((module) =>
    markup`<details data-searchable><summary><code>${module.name}</code> ${percent(module.before)} to ${
      percent(module.after)
    }</summary>${detailsOf(module)}</details>`
  );
  const rows = (heading: string, heads: string[], cells: string[][]): Part =>
    cells.length > 0 && card(heading, table(heading, heads, cells.map((row) => row.map((cell) => mask(cell)))));
  const meanings = legend([
    swatch("good", "caught"),
    swatch("bad", "survived"),
    swatch("warn", "untested, not scored"),
    swatch("none", "no verdict, not scored"),
  ]);
  const body = [
    verdictOf(summary),
    tiles([
      ["Before", percent(before)],
      ["After", percent(after)],
      ["Surviving", after.survived],
      ["Untested", after.untested],
      ["Unreached", summary.unreached],
    ]),
    card("Scores by module", meanings, tracks, markup`<p class="soft">Run ${summary.runId}, by ${summary.tool}.</p>`),
    rows("Incomplete shards", ["Shard", "Why"], incomplete),
    rows("Rejected claims", ["Mutant", "Claim", "Why"], rejected),
    rows("Lanes", ["Lane", "Budget", "Reached", "Kills"], lanes),
    card("Modules", lists.length ? lists : markup`<p>None was measured.</p>`),
    rows("Not measured", ["Where", "Why"], leftOut),
  ];
  const panels = modules.map((
    module,
    index,
  ) => [`module-${index}`, markup`<h2>${module.name}</h2>${detailsOf(module)}`]);
  return { id: "mutation", label: "Mutation", body, panels: Object.fromEntries(panels), style: STYLE };
}
