/**
 * `run_scope.json`: what the open run may do in its present phase. The script writes it, and the guard enforces it.
 *
 * ```ts
 * const scope = readScope(root); // throws a Refusal that names the file
 * ```
 */
import { parse } from "#kit/formats/jsonc.ts";
import { type Infer, oneOrMany, validate, z } from "#kit/formats/schema.ts";
import { readText, statOf } from "#kit/fs/files.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";

export const RUNS = "analysis/arbeitsplan";
export const SCOPE_FILE = `${RUNS}/run_scope.json`;

const MAX_BYTES = 2 ** 20;
const MINUTE_MS = 60_000;
/** How long past its limit a run still holds the repository, so that its result can be landed. */
const GRACE_MS = 60 * MINUTE_MS;
/** How long a scope holds that names no limit, or cannot be read. */
const UNTIMED_MS = 24 * 60 * MINUTE_MS;

/** A skill may be called without its plugin's name. */
export const isCallOf = (skill: string, target = ""): boolean =>
  [skill, skill.replace(/.*:/, "")].some((name) => name.toLowerCase() === target.toLowerCase());

export const isRunId = (text: string): boolean => /^(?!\.$)[\w.-]{1,64}$/.test(text) && !text.includes("..");

const text = z.optional(z.string());
const count = z.number().check(z.refine((n) => Number.isInteger(n) && n >= 0, { error: "must be a whole number" }));
const schema = z.looseObject({
  version: z.optional(z.literal(1)),
  runId: z.string().check(z.refine(isRunId, { error: "must be 1 to 64 letters, digits, dots, dashes or underscores" })),
  phase: text,
  kind: text,
  openedAt: z.optional(z.string().check(z.refine((at) => Date.parse(at) > 0, { error: "is not a time" }))),
  budget: z.union([count, z.looseObject({ totalDispatches: count, wallClockMinutes: z.optional(z.number()) })], {
    error: "expected { totalDispatches, wallClockMinutes }",
  }),
  writeScope: oneOrMany(),
  refereeOwned: z.optional(oneOrMany()),
  candidates: z.optional(z.array(z.looseObject({ worktree: z.string() }))),
  sharedTreeWritable: z.optional(z.boolean()),
  /** The folder that holds the run's worktrees and review packets. */
  workFolder: text,
  /** With `relayed`, the main conversation may write the answer for an agent that cannot write. */
  referees: z.optional(z.looseObject({
    agentType: z.string(),
    packets: z.array(z.string()),
    answerFile: text,
    relayed: z.optional(z.boolean()),
  })),
  step: z.optional(count),
  /** Delegates whose turn has not come, and what each waits for. */
  heldSkills: z.optional(z.array(z.looseObject({ skill: z.string(), until: z.string() }))),
  plugin: text,
  delegationSource: text,
  delegationParent: text,
});

export type WrittenScope = Infer<typeof schema>;

export interface RunScope extends WrittenScope {
  root: string;
  /** The run's own folder, which holds the ledgers. */
  folder: string;
  dispatches: number;
  deadline: number;
  /** From then on the run counts as crashed. */
  lapses: number;
}

/** When a scope lapses that gives no time of its own. */
export function untimedLapse(root: string): number {
  return (statOf(join(root, SCOPE_FILE))?.mtimeMs ?? Date.now()) + UNTIMED_MS;
}

/** Undefined when no run is open. */
export function readScope(root: string): RunScope | undefined {
  const file = join(root, SCOPE_FILE);
  try {
    const source = readText(file, MAX_BYTES);
    if (source === undefined) return undefined;
    const fields = Object.entries(validate(z.looseObject({}), parse(source))).filter(([, value]) => value !== null);
    const written = validate(schema, Object.fromEntries(fields));
    const budget = typeof written.budget === "number"
      ? { totalDispatches: written.budget, wallClockMinutes: undefined }
      : written.budget;
    const opened = written.openedAt ? Date.parse(written.openedAt) : untimedLapse(root) - UNTIMED_MS;
    const deadline = opened + (budget.wallClockMinutes ?? Infinity) * MINUTE_MS;
    return {
      ...written,
      root,
      folder: join(root, RUNS, written.runId),
      dispatches: budget.totalDispatches,
      deadline,
      lapses: deadline === Infinity ? untimedLapse(root) : deadline + GRACE_MS,
    };
  } catch (error) {
    throw new Refusal(`${SCOPE_FILE}: ${messageOf(error)}`);
  }
}
