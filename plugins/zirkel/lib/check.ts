/** What a check is, and how it refuses. */
import { misspeltKeys } from "#kit/formats/json_documents.ts";
import { type Description, isObject, problemsOf, type Schema } from "#kit/formats/schema.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";

/** A broken rule. Each problem names the field, the bound and what would pass. */
export class Violation extends Error {
  constructor(readonly problems: string[]) {
    super(problems.join(" | "));
  }
}

export function demand(condition: unknown, field: string, problem: string): asserts condition {
  if (!condition) throw new Violation([`${field}: ${problem}`]);
}

export interface Folders {
  root: string;
  cwd: string;
}

export interface Check<T, R> {
  schema: Schema<T>;
  /** Throws a Violation. */
  run(input: unknown, place: Folders): R;
}

/** Null counts as missing. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).filter(([, item]) => item !== null).map(([key, item]) => [key, withoutNulls(item)]),
  );
}

/** Where a check can do without a key, one that it does not know is most likely meant for it. */
function strayKeys(node: Description, value: unknown): string[] {
  if (node.kind !== "object" || !isObject(value)) return [];
  const absent = Object.keys(node.shape).filter((key) => !(key in value));
  const stray = Object.keys(value).filter((key) => !Object.hasOwn(node.shape, key) && key !== "run_id");
  return absent.length ? stray.map((key) => unknownName("key", key, absent)) : [];
}

/** With `open`, the input may have keys of its own at the top. */
export function check<T, R>(schema: Schema<T>, rule: (input: T, place: Folders) => R, open = false): Check<T, R> {
  return {
    schema,
    run(input, place): R {
      const value = withoutNulls(input);
      const problems = [
        ...open ? [] : strayKeys(schema, value),
        ...misspeltKeys(schema, value),
        ...problemsOf(schema, value),
      ];
      if (problems.length) throw new Violation([...new Set(problems)]);
      return rule(value as T, place);
    },
  };
}

export const quoted = (names: readonly unknown[]): string => names.map((name) => JSON.stringify(name)).join(", ");

export function demandUnique(values: readonly unknown[], field: string): void {
  const twice = values.filter((value, index) => values.indexOf(value) < index);
  demand(!twice.length, field, `${quoted(twice)} appears twice; each must be different`);
}

export function demandEach(given: readonly string[], wanted: readonly string[], field: string): void {
  const missing = wanted.filter((name) => !given.includes(name));
  demand(!missing.length, field, `${quoted(missing)} is missing; expected one each of ${quoted(wanted)}`);
}
