/**
 * What mutation hardening stores. Below `analysis/zeugnis/mutation/<runId>/`:
 *
 * - `shards/<shard>/`, `remeasure/<shard>/`, `proofs/<name>/`: marked copies
 * - `records/<kind>-<shard>.run.json`, `.log` and `.results.json`, where the kind is `shard` or `remeasure`
 * - `records/plan.json`, `records/proof-<mutant>.json`, `records/pass.json`
 */
import { readDocument } from "#kit/formats/json_documents.ts";
import { filled, type Infer, type Schema, validate, whole, z } from "#kit/formats/schema.ts";
import { messageOf, Unreadable } from "#kit/util/errors.ts";

const MAX_RECORD_BYTES = 2 ** 28;

export const SUMMARY_FILE = "mutation_harden_summary.json";
export const REPORT_FILE = "reports/MUTATION_HARDEN.md";

export const STATUSES = [
  "killed",
  "survived",
  "noTests",
  "notChecked",
  "timeout",
  "suspicious",
  "skipped",
  "segfault",
  "caughtByTypeCheck",
  "interrupted",
] as const;
export type Status = typeof STATUSES[number];

export const isCaught = (status: Status): boolean => ["killed", "timeout", "caughtByTypeCheck"].includes(status);
export const isAlive = (status: Status): boolean => status === "survived" || status === "noTests";

/** Rounded down, so that only a perfect score reads 100%. */
export const percent = ({ score }: { score: number | null }): string =>
  score === null ? "none" : `${Math.floor(score * 1000 + 1e-9) / 10}%`;

export const KINDS = ["shard", "remeasure"] as const;
export type Kind = typeof KINDS[number];
export const FOLDERS = { shard: "shards", remeasure: "remeasure", proof: "proofs" } as const;

export const NAME = /^[A-Za-z0-9_][\w.-]{0,99}$/;
const name = z.string().check(z.refine((text) => NAME.test(text), { error: "expected letters, digits, . _ or -" }));
const path = filled().check(
  z.refine((text) => text[0] !== "/" && !text.split("/").includes(".."), { error: "must lie inside the project" }),
);
const commit = z.string().check(z.refine((text) => /^[0-9a-f]{40,64}$/.test(text), { error: "expected a commit" }));
const text = z.optional(z.string());
const texts = z.array(z.string());

const shown = {
  /** The same for the same mutant of the same source, in every run. */
  id: filled(),
  file: path,
  line: whole(1),
  /** A rough class, such as `EqualityOperator`. */
  kind: z.string(),
  /** Whole lines, each starting with `-` or `+`. */
  diff: z.string(),
};

const mutant = z.looseObject({
  ...shown,
  status: z.enum(STATUSES),
  /** What makes the mutant of the file, read as UTF-8 with any byte order mark kept. Offsets are UTF-16 units. */
  edit: z.looseObject({ start: whole(0), end: whole(0), replacement: z.string() }),
  /** Why the tool's word is in doubt. Such a mutant is always re-checked. */
  suspect: text,
  /** The test files that reach it, where the tool knows. */
  coveredBy: z.optional(texts),
  reason: text,
  /** It was applied to a fresh copy, and the plain tests were run. */
  rechecked: z.optional(z.boolean()),
  /** What the tool said, where `status` is now something else. */
  toolStatus: z.optional(z.enum(STATUSES)),
});
export type Mutant = Infer<typeof mutant>;

const shard = z.looseObject({
  name,
  tool: filled(),
  commit,
  files: z.array(path),
  /** With `--changed`: each file's ranges of lines, as `[first, last]`. */
  lines: z.optional(z.record(z.string(), z.array(z.array(whole(1))))),
  /** What `--test` gave: files, folders or patterns. None means every test. */
  testPaths: texts,
  /** The files that those stand for. */
  tests: z.array(path),
  /** A shell line, in which `{tests}` stands for test files. */
  testCommand: text,
  /** A JSON file of further options for the tool. */
  toolConfig: z.optional(path),
});
export type Shard = Infer<typeof shard>;

const unmeasured = z.looseObject({ file: z.string(), line: z.optional(whole(1)), reason: z.string() });
export type Unmeasured = Infer<typeof unmeasured>;

const exclusion = z.looseObject({ glob: filled(), reason: filled(), files: texts });
export type Exclusion = Infer<typeof exclusion>;

const counts = z.looseObject({
  ...Object.fromEntries(STATUSES.map((status) => [status, whole(0)])) as Record<Status, Schema<number>>,
  total: whole(0),
  /** caught / (caught + survived), from 0 to 1; null when there is neither. */
  score: z.union([z.number(), z.null()]),
});
export type Counts = Infer<typeof counts>;

export function countsOf(mutants: { status: Status }[]): Counts {
  const tally = Object.fromEntries(STATUSES.map((status) => [status, 0])) as Record<Status, number>;
  for (const { status } of mutants) tally[status]++;
  const caught = STATUSES.filter(isCaught).reduce((sum, status) => sum + tally[status], 0);
  return {
    ...tally,
    total: mutants.length,
    score: caught + tally.survived ? caught / (caught + tally.survived) : null,
  };
}

export const planSchema = z.looseObject({
  schema: z.literal("zeugnis/mutation-plan/1"),
  runId: name,
  shards: z.array(shard),
  exclusions: z.array(exclusion),
});
export type Plan = Infer<typeof planSchema>;

export const markerSchema = z.looseObject({
  version: z.optional(z.literal(1)),
  runId: name,
  kind: z.enum(["shard", "remeasure", "proof"]),
  name,
  shard,
  toolVersion: z.string(),
  /** The SHA-256 of each test file that came from the working tree, not from the commit. */
  overlay: z.record(z.string(), z.string()),
});
export type Marker = Infer<typeof markerSchema>;

export const runSchema = z.looseObject({
  schema: z.literal("zeugnis/mutation-run/1"),
  state: z.enum(["running", "finished", "timedOut", "failed"]),
  pid: whole(1),
  host: z.string(),
  startedAt: z.string(),
  timeBoxSeconds: z.number(),
  exit: z.optional(z.number()),
  ms: z.optional(z.number()),
});
export type RunRecord = Infer<typeof runSchema>;

const rechecks = z.looseObject({
  /** Doubtful mutants, other survivors, and kills that were applied again. */
  suspects: whole(0),
  survivors: whole(0),
  kills: whole(0),
  /** How many of them the tool had wrong. */
  overturned: whole(0),
});
export type Rechecks = Infer<typeof rechecks>;

export const resultsSchema = z.looseObject({
  schema: z.literal("zeugnis/mutation-results/1"),
  runId: name,
  kind: z.enum(KINDS),
  shard,
  tool: filled(),
  toolVersion: z.string(),
  /** The copy that holds the tool's own output, relative to the project. */
  copy: path,
  overlay: z.record(z.string(), z.string()),
  complete: z.boolean(),
  /** Why it is not complete. */
  problems: texts,
  counts,
  rechecks,
  toolMs: z.number(),
  unmeasured: z.array(unmeasured),
  mutants: z.array(mutant),
});
export type Results = Infer<typeof resultsSchema>;

export const proofSchema = z.looseObject({
  schema: z.literal("zeugnis/mutation-proof/1"),
  runId: name,
  shard: name,
  mutantId: filled(),
  verdict: z.enum(["killed", "survived", "failsUnmutated", "flaky", "inconclusive"]),
  reason: z.string(),
  testFile: path,
  testSha256: z.string(),
  lane: text,
  /** Null when it was not run, or did not end by itself. */
  cleanExit: z.union([z.number(), z.null()]),
  mutantExit: z.union([z.number(), z.null()]),
  runs: z.array(z.looseObject({ mutated: z.boolean(), exit: z.union([z.number(), z.null()]) })),
  originalSourceSha256: z.string(),
  mutatedSourceSha256: z.string(),
  /** The end of the last run's output. */
  output: z.string(),
  at: z.string(),
});
export type Proof = Infer<typeof proofSchema>;

/** What `report --lanes` reads. A lane has reached a mutant that it names, or for which a proof was tried. */
export const lanesSchema = z.looseObject({
  version: z.optional(z.literal(1)),
  lanes: z.array(z.looseObject({
    name: filled(),
    /** How many mutants it may take on. */
    budget: z.optional(whole(1)),
    kills: z.optional(z.array(z.looseObject({ mutantId: filled() }))),
    equivalents: z.optional(z.array(z.looseObject({ mutantId: filled(), reason: text }))),
    /** Tried in vain. */
    attempted: z.optional(texts),
  })),
});
export type Lanes = Infer<typeof lanesSchema>;

const kill = z.looseObject({ ...shown, testFile: z.string(), lane: text });
const equivalent = z.looseObject({ ...shown, reason: z.string(), lane: text });
const alive = z.looseObject({ ...shown, status: z.enum(STATUSES), reached: z.boolean() });

export const summarySchema = z.looseObject({
  schema: z.literal("zeugnis/mutation-harden-summary/1"),
  runId: name,
  /** Such as "stryker", or "mutmut, stryker". */
  tool: z.string(),
  generatedAt: z.string(),
  complete: z.boolean(),
  before: counts,
  /** As `before` for the shards that were not measured again. */
  after: counts,
  shards: z.array(z.looseObject({
    name,
    complete: z.boolean(),
    remeasured: z.boolean(),
    problems: texts,
  })),
  modules: z.array(z.looseObject({
    shard: name,
    /** The source file. */
    module: z.string(),
    before: counts,
    after: counts,
    unreached: whole(0),
    /** Proven kills. */
    killed: z.array(kill),
    /** Surviving or untested afterwards, and not judged equivalent. */
    alive: z.array(alive),
    /** They stay in the score, as survivors. */
    equivalent: z.array(equivalent),
  })),
  lanes: z.array(z.looseObject({
    name: z.string(),
    budget: z.optional(whole(1)),
    reached: whole(0),
    kills: whole(0),
    equivalents: whole(0),
  })),
  kills: z.array(kill),
  equivalents: z.array(equivalent),
  rejected: z.array(z.looseObject({
    mutantId: z.string(),
    claim: z.enum(["kill", "equivalent"]),
    reason: z.string(),
    lane: text,
  })),
  /** How many of the living no lane has reached. */
  unreached: whole(0),
  rechecks,
  exclusions: z.array(exclusion),
  unmeasured: z.array(unmeasured),
});
export type Summary = Infer<typeof summarySchema>;

/** Throws Unreadable, naming the file. */
export function readRecord<T>(schema: Schema<T>, file: string): T {
  const value = readDocument(file, MAX_RECORD_BYTES);
  try {
    return validate(schema, value);
  } catch (error) {
    throw new Unreadable(`${file}: ${messageOf(error)}`);
  }
}
