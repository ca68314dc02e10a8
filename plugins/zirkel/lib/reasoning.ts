/** The checks on reasoning and its evidence. */
import { filled, listOf, whole, z } from "#kit/formats/schema.ts";
import { MAX_INVESTIGATION_STEPS, MAX_TRIPLES, MAX_VERIFY_STEPS, STRATEGIES, SURE_FROM } from "./bounds.ts";
import { check, demand, demandEach, demandUnique, quoted } from "./check.ts";
import { openCitations } from "./citations.ts";

const NEEDS_CODE = ["precision_arith", "many_variables", "large_numbers", "rounding_risk", "conditional_logic"];
const NEEDS_VOTE = ["single_correct_answer", "costly_wrong_assumption"];
const NEEDS_STEPS = ["multistep_arithmetic", "dependent_intermediate_values", "multistep_deduction"];
const SIGNALS = [...NEEDS_CODE, ...NEEDS_VOTE, ...NEEDS_STEPS, "has_image_or_diagram"];
const REFUSAL = /The available .+ do not contain sufficient information to .+/s;

export const rung = check(
  z.looseObject(Object.fromEntries(SIGNALS.map((name) => [name, z.optional(z.boolean())]))),
  (signals) => {
    const holds = (name: string): boolean => signals[name] === true;
    const level = NEEDS_CODE.some(holds) ? "2b" : NEEDS_VOTE.every(holds) ? "2a" : NEEDS_STEPS.some(holds) ? "1" : "0";
    return {
      rung: `rung-${level}`,
      multimodal_cot_first: holds("has_image_or_diagram"),
      self_consistency_paths: level === "2a" ? STRATEGIES.length : 0,
    };
  },
);

/** `42`, `"42.0"` and `" 42. "` are one answer. */
function normalised(answer: unknown): string {
  const text = (typeof answer === "string" ? answer : JSON.stringify(answer)).toLowerCase().replace(/\s+/g, " ").trim()
    .replace(/\.$/, "");
  const digits = /^-?\d{1,3}(?:,\d{3})+(?:\.\d+)?$/.test(text) ? text.replaceAll(",", "") : text;
  return digits.replace(/^(-?\d+\.\d*?)0+$/, "$1").replace(/\.$/, "");
}

export const selfConsistency = check(
  z.looseObject({
    attempts: listOf(
      z.looseObject({ strategy: z.enum(STRATEGIES), answer: z.optional(z.unknown()) }),
      STRATEGIES.length,
      STRATEGIES.length,
    ),
  }),
  ({ attempts }) => {
    demandEach(attempts.map(({ strategy }) => strategy), STRATEGIES, "attempts.strategy");
    const answered = attempts.filter(({ answer }) => answer !== undefined && normalised(answer) !== "");
    const groups = [...new Set(answered.map(({ answer }) => normalised(answer)))]
      .map((key) => answered.filter(({ answer }) => normalised(answer) === key)).sort((a, b) => b.length - a.length);
    const votes = groups[0]?.length ?? 0;
    const agreement = answered.length < 2
      ? "not_compared"
      : votes === attempts.length
      ? "unanimous"
      : votes > 1
      ? "majority"
      : "split";
    return {
      attempts: attempts.length,
      agreement,
      split: groups.length > 1,
      answer: votes > 1 ? groups[0][0].answer : null,
      answers: groups.map((group) => ({ answer: group[0].answer, strategies: group.map(({ strategy }) => strategy) })),
    };
  },
);

/** Each hop starts where the last one ended. A triple may be followed in either direction. */
function demandJoined(hops: { subject: string; object: string }[]): void {
  let reached = hops.slice(0, 1).flatMap(({ subject, object }) => [subject, object]);
  hops.forEach(({ subject, object }, hop) => {
    const isReached = (end: string): boolean => reached.some((each) => normalised(each) === normalised(end));
    const next = [...isReached(subject) ? [object] : [], ...isReached(object) ? [subject] : []];
    demand(
      next.length,
      `traversal.${hop}`,
      `it links ${quoted([subject, object])}, but the path has reached ${
        quoted(reached.slice(0, 1))
      }; cite a triple that names that, or end the chain there`,
    );
    reached = next;
  });
}

export const map = check(
  z.looseObject({
    triples: listOf(
      z.looseObject({ index: whole(0), subject: filled(), predicate: filled(), object: filled() }),
      0,
      MAX_TRIPLES,
    ),
    traversal: z.optional(z.array(z.looseObject({ triple_index: whole(0) }))),
  }),
  ({ triples, traversal = [] }) => {
    const indexes = triples.map(({ index }) => index);
    demandUnique(indexes, "triples.index");
    traversal.forEach(({ triple_index }, hop) =>
      demand(
        indexes.includes(triple_index),
        `traversal.${hop}.triple_index`,
        `no triple has the index ${triple_index}; cite one of ${indexes.join(", ")}`,
      )
    );
    demandJoined(traversal.map(({ triple_index }) => triples[indexes.indexOf(triple_index)]));
    return { triple_count: triples.length };
  },
);

/** Letter case, spacing and quotes make no new action. */
export const actionKey = (action: string): string => normalised(action.replace(/["'`]/g, ""));

export const investigate = check(
  z.looseObject({
    question: filled(),
    steps: listOf(z.looseObject({ reasoning: filled(), action: filled(), observation: z.optional(z.string()) }), 1),
  }),
  ({ steps }) => {
    demandNewSteps([], steps.map(({ action }) => actionKey(action)));
    return { steps: steps.length };
  },
);

/** Returns how many steps are left. */
export function demandNewSteps(earlier: string[], actions: string[]): number {
  const all = [...earlier, ...actions];
  const wayOut = "conclude from what you have, and say what is still open";
  demand(
    all.length <= MAX_INVESTIGATION_STEPS,
    "steps",
    `an investigation has at most ${MAX_INVESTIGATION_STEPS}; ${wayOut}`,
  );
  actions.forEach((action, at) =>
    demand(
      all.indexOf(action) === earlier.length + at,
      `steps.${at}.action`,
      `it repeats step ${all.indexOf(action) + 1}; take another action, or ${wayOut}`,
    )
  );
  return MAX_INVESTIGATION_STEPS - all.length;
}

export const verify = check(
  z.looseObject({
    assumption: filled(),
    steps: listOf(z.looseObject({ reasoning: filled(), action: filled(), observation: filled() }), 0, MAX_VERIFY_STEPS),
    outcome: z.looseObject({
      kind: z.enum(["confidence_raised", "reading_changed", "still_unresolved"]),
      confidence: z.optional(whole(0, 100)),
      citations: z.optional(z.array(filled())),
    }),
  }),
  ({ steps, outcome: { kind, confidence = 0, citations = [] } }, place) => {
    const unresolved = 'or report "still_unresolved"';
    demand(
      kind !== "confidence_raised" || confidence >= SURE_FROM,
      "outcome.confidence",
      `must be ${SURE_FROM} or more; find better evidence, ${unresolved}`,
    );
    demand(
      kind === "still_unresolved" || citations.length,
      "outcome.citations",
      `must not be empty; cite a (file:line) or a (URL), ${unresolved}`,
    );
    const not_checked = citations.flatMap((text, index) =>
      openCitations(
        text.replace(/^(?!\()(https?:\S+|[^()"]+:\d+(?:-\d+)?|Prior knowledge.*)/, "($1)"),
        undefined,
        `outcome.citations.${index}`,
        place,
      )
    );
    return { outcome: kind, steps_used: steps.length, not_checked };
  },
);

const text = z.optional(z.string());

export const ground = check(
  z.looseObject({
    claims: z.array(
      z.looseObject({ status: z.enum(["verified", "warned", "refused"]), text: filled(), citation: text, quote: text }),
    ),
  }),
  ({ claims }, place) => {
    const not_checked = claims.flatMap(({ status, text, citation = "", quote }, index) => {
      if (status !== "refused") return openCitations(`${text} ${citation}`, quote, `claims.${index}`, place);
      demand(
        REFUSAL.test(text),
        `claims.${index}.text`,
        'a refusal reads "The available <sources> do not contain sufficient information to <claim>"',
      );
      return [];
    });
    const [verified, warned, refused] = ["verified", "warned", "refused"].map((wanted) =>
      claims.filter(({ status }) => status === wanted).length
    );
    const coverage_line = `total claims: ${claims.length}, Verified: ${verified}, ⚠️: ${warned}, refused: ${refused}`;
    return { total: claims.length, verified, warned, refused, coverage_line, not_checked };
  },
);
