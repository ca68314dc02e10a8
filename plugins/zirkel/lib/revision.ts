/** The checks on revising a draft, tuning an instruction and anchoring a format. */
import { filled, listOf, whole, z } from "#kit/formats/schema.ts";
import {
  CRITIQUE_POINTS,
  DEFAULT_THRESHOLD,
  FRAMINGS,
  MAX_CRITERIA,
  MAX_EXAMPLES,
  MAX_SCORE,
  MIN_CRITERIA,
  MIN_EXAMPLES,
} from "./bounds.ts";
import { check, demand, demandEach, demandUnique, quoted } from "./check.ts";

const named = z.looseObject({ criterion: filled() });

export const revisePlan = check(
  z.looseObject({
    criteria: listOf(z.looseObject({ criterion: filled(), score: whole(1, MAX_SCORE) }), MIN_CRITERIA, MAX_CRITERIA),
    threshold: z.optional(whole(1, MAX_SCORE)),
  }),
  ({ criteria, threshold = DEFAULT_THRESHOLD }) => {
    demandUnique(criteria.map(({ criterion }) => criterion), "criteria.criterion");
    const revise = criteria.filter(({ score }) => score <= threshold);
    return {
      threshold,
      revise,
      keep_untouched: criteria.filter(({ score }) => score > threshold),
      needs_second_cycle: revise.length > 0,
    };
  },
);

const words = (text: string): string => ` ${text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trim()} `;

export const reviseReport = check(
  z.looseObject({
    plan: z.looseObject({ revise: z.array(named), keep_untouched: z.optional(z.array(named)) }),
    changes: z.array(
      z.union([filled(), z.looseObject({ criterion: filled(), change: filled() })], {
        error: 'expected a text, or { "criterion", "change" }',
      }),
    ),
    touched_criteria: z.optional(z.array(z.string())),
  }),
  ({ plan, changes, touched_criteria }) => {
    const [due, kept] = [plan.revise, plan.keep_untouched ?? []].map((list) => list.map(({ criterion }) => criterion));
    const touched = [
      ...touched_criteria ?? [],
      ...changes.flatMap((each) => typeof each === "string" ? [] : [each.criterion]),
    ];
    const wrong = kept.filter((name) => touched.includes(name));
    demand(
      !wrong.length,
      "touched_criteria",
      `${quoted(wrong)} scored above the threshold and must stay untouched; change only ${quoted(due)}`,
    );
    // A change answers the fix that it names. One that names no criterion answers any one.
    const spare = [...new Set(changes.map((each) => words(typeof each === "string" ? each : each.criterion)))];
    const takes = (test: (change: string) => boolean): boolean =>
      spare.some((change, index) => test(change) && spare.splice(index, 1));
    const open = due.filter((name) => !takes((change) => change.includes(words(name))))
      .filter(() => !takes((change) => ![...due, ...kept].some((name) => change.includes(words(name)))));
    const unfixed = open.length || !touched_criteria ? open : due.filter((name) => !touched.includes(name));
    demand(
      !unfixed.length,
      "changes",
      `${due.length} fixes are due, and ${quoted(unfixed)} has none; list one change for each, by its criterion`,
    );
    return { ok: true, required_fixes: due.length, reported: changes.length };
  },
);

export const calibrate = check(
  z.looseObject({
    examples: listOf(
      z.looseObject({ kind: z.optional(z.string()), near_boundary: z.optional(z.boolean()) }),
      MIN_EXAMPLES,
      MAX_EXAMPLES,
    ),
    constructed: z.boolean(),
  }),
  ({ examples, constructed }) => {
    if (constructed) demandEach(examples.map(({ kind = "" }) => kind), ["happy-path", "edge-case"], "examples.kind");
    demand(
      !constructed || examples.some((each) => each.near_boundary),
      "examples.near_boundary",
      "must be true for at least one example",
    );
    return { count: examples.length, constructed };
  },
);

export const candidates = check(
  z.looseObject({
    candidates: listOf(
      z.looseObject({ framing: z.enum(FRAMINGS), score: whole(0, 10 ** 6) }),
      FRAMINGS.length,
      FRAMINGS.length,
    ),
  }),
  ({ candidates: scored }) => {
    demandEach(scored.map(({ framing }) => framing), FRAMINGS, "candidates.framing");
    const [best] = scored.toSorted((a, b) =>
      b.score - a.score || FRAMINGS.indexOf(a.framing) - FRAMINGS.indexOf(b.framing)
    );
    return { scored, winner: best.framing };
  },
);

export const critique = check(
  z.looseObject({
    checklist: listOf(z.looseObject({ criterion: filled(), pass: z.boolean() }), CRITIQUE_POINTS, CRITIQUE_POINTS),
  }),
  ({ checklist }) => ({ revise_only: checklist.filter(({ pass }) => !pass).map(({ criterion }) => criterion) }),
);
