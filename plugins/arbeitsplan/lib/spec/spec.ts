/** Reads a `workflow.json`, and finds all that is wrong with it at once. */
import { misspeltKeys, readDocument } from "#kit/formats/json_documents.ts";
import { isObject, problemsOf, withKnownSpelling } from "#kit/formats/schema.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { Refusal } from "#kit/util/errors.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { type Patterns, readPatterns } from "./patterns.ts";
import { MAX_PHASES, type Phase, type Spec, specSchema, WRITES_OF_KIND } from "./schema.ts";

export type { Phase, Spec };

const MAX_ERRORS = 200;

/** The rules run on a value whose shape may be wrong too, so they take nothing for granted. */
type Draft<T> = { [K in keyof T]?: unknown };

const fields = <T>(value: unknown): Draft<T> => isObject(value) ? value as Draft<T> : {};
const items = (value: unknown): unknown[] => Array.isArray(value) ? value : [];
const quoted = (value: unknown): string => JSON.stringify(value);
const when = (condition: unknown, error: string): string[] => condition ? [error] : [];

function patternErrors(pattern: unknown, { accepted, refused }: Patterns): string[] {
  if (typeof pattern !== "string" || accepted.some(({ id }) => id === pattern)) return [];
  const found = refused.find(({ id }) => id === pattern);
  return [
    found
      ? `pattern: ${pattern} is refused, as ${found.why}; use ${found.instead}`
      : `pattern: ${unknownName("pattern", pattern, accepted.map(({ id }) => id))}`,
  ];
}

function phaseErrors(phase: Draft<Phase>, earlier: Draft<Phase>[], backend: unknown, criteria: unknown[]): string[] {
  const { kind, writes, fanOut = 1, agentType } = phase;
  const due = typeof kind === "string" && Object.hasOwn(WRITES_OF_KIND, kind)
    ? WRITES_OF_KIND[kind as Phase["kind"]]
    : undefined;
  const repeats = (key: "id" | "marker"): string[] =>
    when(
      phase[key] && earlier.some((other) => other[key] === phase[key]),
      `${key}: ${quoted(phase[key])} is used by an earlier phase`,
    );
  const angles = items(phase.angles);
  const { acceptNumerator, acceptDenominator } = fields<NonNullable<Phase["breaker"]>>(phase.breaker);
  return [
    ...repeats("id"),
    ...repeats("marker"),
    ...items(phase.requires).filter((marker) => !earlier.some((other) => other.marker === marker))
      .map((marker) => `requires: no earlier phase produces ${quoted(marker)}`),
    ...when(due && writes && writes !== due, `writes: a ${kind} phase writes "${due}"`),
    ...when(phase.mode === "plan" && writes && writes !== "none", 'writes: a phase in plan mode writes "none"'),
    ...when(
      backend === "workflow" && writes === "shared",
      "writes: the workflow backend cannot write the shared tree; use in-session",
    ),
    ...when(
      kind === "fanout-redundant" && angles.length !== fanOut,
      `angles: expected one for each candidate (${quoted(fanOut)}), found ${angles.length}`,
    ),
    ...when(new Set(angles).size < angles.length, "angles: two are the same, and an identical dispatch is denied"),
    ...when(kind === "single-writer" && fanOut !== 1, "fanOut: a single-writer phase has one agent"),
    ...when(kind === "script" && !phase.script, "script: a script phase needs its runtime and command"),
    ...when(backend === "matrix" && agentType, "agentType: the matrix backend starts fresh processes, not agents"),
    ...when(
      backend !== "matrix" && kind !== "script" && !phase.matrix && agentType === undefined,
      "agentType: is missing",
    ),
    ...when(
      Number(acceptNumerator) > Number(acceptDenominator),
      "breaker: it asks for more than all, so it would always trip",
    ),
    ...when(
      phase.base && !earlier.some(({ id }) => id === phase.base),
      `base: no earlier phase is called ${quoted(phase.base)}`,
    ),
    ...[fields<{ mustBeatWinnerOn: unknown }>(phase.borrowGate).mustBeatWinnerOn ?? []].flat().filter((id) =>
      !criteria.includes(id)
    )
      .map((id) => `borrowGate: there is no acceptance criterion ${quoted(id)}`),
  ];
}

/** How many agents the phases start when nothing is tried twice. */
export function dispatchesOf(phases: Draft<Phase>[]): number {
  return phases.filter(({ kind }) => kind !== "script").reduce(
    (sum, { fanOut }) => sum + (typeof fanOut === "number" ? fanOut : 1),
    0,
  );
}

function ruleErrors(spec: Draft<Spec>, patterns: Patterns): string[] {
  const problem = fields<Spec["problem"]>(spec.problem);
  const acceptance = items(problem.acceptance).map(fields<Spec["problem"]["acceptance"][number]>);
  const criteria = acceptance.map(({ id }) => id);
  const phases = items(spec.phases).slice(0, 2 * MAX_PHASES).map(fields<Phase>);
  const backend = fields<Spec["backend"]>(spec.backend).kind;
  const { totalDispatches } = fields<Spec["budget"]>(spec.budget);
  const needed = dispatchesOf(phases);
  return [
    ...when(
      problem.shape === "question",
      "problem.shape: a question has nothing to land; answer it, or restate it as a change",
    ),
    ...when(
      acceptance.length && !acceptance.some(({ check }) => check),
      "problem.acceptance: at least one criterion needs a check that can be run",
    ),
    ...when(new Set(criteria).size < criteria.length, "problem.acceptance: two criteria have the same id"),
    ...when(
      typeof totalDispatches === "number" && totalDispatches < needed,
      `budget.totalDispatches: the phases need ${needed}`,
    ),
    ...when(spec.supersedes && spec.supersedes === spec.runId, "supersedes: a run cannot supersede itself"),
    ...phases.flatMap((phase, index) =>
      [...patternErrors(phase.pattern, patterns), ...phaseErrors(phase, phases.slice(0, index), backend, criteria)]
        .map((error) => `phases.${index}.${error}`)
    ),
  ];
}

/** `spec` holds only when there are no errors. */
export function checkSpec(written: unknown, patterns: Patterns = readPatterns()): { spec: Spec; errors: string[] } {
  const value = withKnownSpelling(specSchema, written);
  const errors = [
    ...problemsOf(specSchema, value),
    ...misspeltKeys(specSchema, value),
    ...ruleErrors(fields(value), patterns),
  ];
  return { spec: value as Spec, errors: errors.slice(0, MAX_ERRORS).map((error) => printable(excerpt(error, 300))) };
}

export const invalid = (file: string, errors: string[]): Refusal =>
  new Refusal(`${file} is not valid:\n${errors.map((error) => `  ${error}`).join("\n")}`);

/** Throws a Refusal that lists every error. */
export function readSpec(file: string): Spec {
  const { spec, errors } = checkSpec(readDocument(file));
  if (errors.length) throw invalid(file, errors);
  return spec;
}
