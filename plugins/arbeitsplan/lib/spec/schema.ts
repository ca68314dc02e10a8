/** The shape of `workflow.json`. Keys that it does not name are kept. */
import { filled, type Infer, listOf, type Schema, whole, z } from "#kit/formats/schema.ts";

export const MAX_PHASES = 12;
const MAX_FAN_OUT = 16;

/** What each kind of phase may write; a single writer chooses. */
export const WRITES_OF_KIND = {
  "fanout-redundant": "worktree",
  "fanout-blind": "none",
  "fanout-readonly": "none",
  script: "none",
  "referee-fixture": "shared",
  "single-writer": undefined,
} as const;

const matching = (pattern: RegExp, error: string): Schema<string> =>
  z.string().check(z.refine((text) => pattern.test(text), { error }));

const some = <T>(item: Schema<T>, max?: number): Schema<T[]> => listOf(item, 1, max);

/** It becomes part of a file's name. */
export const name = matching(
  /^(?!.*\.\.)\w[\w.-]{0,63}$/,
  "expected up to 64 letters, digits, dots, dashes or underscores",
);
const texts = z.array(filled());
export const inside = matching(
  /^(?![/\\~]|[A-Za-z]:)(?!(?:.*[/\\])?\.\.(?:[/\\]|$))[^\0]*\S[^\0]*$/,
  "expected a path or glob inside the repository",
);

const phaseSchema = z.looseObject({
  id: name,
  kind: z.enum(Object.keys(WRITES_OF_KIND) as (keyof typeof WRITES_OF_KIND)[]),
  pattern: filled(),
  mode: z.enum(["auto", "plan"]),
  writes: z.enum(["none", "worktree", "shared"]),
  agentType: z.optional(
    matching(/^[\w.-]+:[\w.-]+$/, "expected plugin:name, as Claude Code does not find a bare name"),
  ),
  requires: z.array(name),
  marker: name,
  fanOut: z.optional(whole(1, MAX_FAN_OUT)),
  modelTier: z.optional(filled()),
  angles: z.optional(texts),
  sources: z.optional(z.unknown()),
  reDerive: z.optional(
    z.looseObject({
      samplePct: whole(1, 100),
      seed: z.union([z.number(), filled()], { error: "expected a number or a text" }),
    }),
  ),
  borrowGate: z.optional(
    z.looseObject({ mustBeatWinnerOn: z.union([filled(), some(filled())], { error: "expected acceptance ids" }) }),
  ),
  cannotCheck: z.optional(z.unknown()),
  outputs: z.optional(z.unknown()),
  base: z.optional(filled()),
  breaker: z.optional(
    z.looseObject({
      acceptNumerator: whole(1),
      acceptDenominator: whole(1),
      scope: z.optional(z.literal("per-batch")),
    }),
  ),
  script: z.optional(
    z.looseObject({
      runtime: filled(),
      command: filled(),
      expectExit: z.optional(
        z.union([whole(0, 255), some(whole(0, 255))], { error: "expected an exit code, or a list of them" }),
      ),
    }),
  ),
  outputSchema: z.optional(z.unknown()),
  question: z.optional(filled()),
  plantDefect: z.optional(filled()),
  matrix: z.optional(inside),
  repeats: z.optional(whole(1, 1000)),
});

export const specSchema = z.looseObject({
  schemaVersion: z.literal("2"),
  // It names a folder, beside the open run's own files.
  runId: matching(
    /^(?!.*\.\.|(?:\.|\.gitignore|run\.lock|run_scope\.json)$)[\w.-]{1,64}$/i,
    "expected up to 64 letters, digits, dots, dashes or underscores, such as ap-2026-01-31-0a1b",
  ),
  problem: z.looseObject({
    statement: filled(),
    shape: z.enum(["change", "question"]),
    acceptance: some(z.looseObject({
      id: filled(),
      criterion: filled(),
      check: z.union([filled(), some(filled()), z.null()], {
        error: "expected a command, a list of commands, or null",
      }),
    })),
  }),
  writeScope: some(inside),
  refereeOwned: z.optional(z.array(inside)),
  budget: z.looseObject({
    totalDispatches: whole(1),
    wallClockMinutes: z.number().check(z.refine((minutes) => minutes > 0, { error: "expected more than 0" })),
  }),
  phases: some(phaseSchema, MAX_PHASES),
  backend: z.looseObject({
    kind: z.enum(["in-session", "matrix", "workflow"]),
    why: texts,
    acknowledgedGaps: z.optional(texts),
  }),
  supersedes: z.optional(z.union([filled(), z.null()], { error: "expected a run's id" })),
  roundBreaker: z.optional(z.looseObject({ maxAdvancingRounds: z.optional(whole(2)) })),
  delegates: z.optional(
    z.array(
      z.looseObject({
        plugin: filled(),
        skill: filled(),
        beat: z.optional(filled()),
        optional: z.optional(z.boolean()),
      }),
    ),
  ),
});

export type Spec = Infer<typeof specSchema>;
export type Phase = Infer<typeof phaseSchema>;
export type Delegate = NonNullable<Spec["delegates"]>[number];
