/**
 * Schemas in zod's vocabulary. Starting zod costs a hook a quarter of Node's own start, so a schema is kept as a plain
 * description: a value that plainly fits passes at once, and zod judges and explains any other. The selftest holds
 * the two equal.
 *
 * ```ts
 * validate(z.strictObject({ mode: z.string() }), { mdoe: "x" }); // throws: unknown key "mdoe"; did you mean "mode"?
 * ```
 */
import { Refusal } from "../util/errors.ts";
import type { Description, Rule } from "./schema_description.ts";
import { problemsWith } from "./zod_schema.ts";

const MAX_PROBLEMS = 5;

export type { Description };

/** A description, with the type of the values that fit it. `validate` applies it. */
export type Schema<T = unknown> = Description & {
  /** Never set. It only carries the type. */
  readonly output?: [T];
  /** The same schema with further rules, which `z.refine` makes. */
  check(...rules: Rule<T>[]): Schema<T>;
};
export type Infer<S> = S extends { readonly output?: [infer T] } ? T : never;

type Shape = Record<string, Schema>;
type OptionalKeys<S extends Shape> = { [K in keyof S]: S[K] extends { kind: "optional" } ? K : never }[keyof S];
type Merged<T> = { [K in keyof T]: T[K] };
type Fields<S extends Shape> = Merged<
  & { -readonly [K in keyof S as Exclude<K, OptionalKeys<S>>]: Infer<S[K]> }
  & { -readonly [K in OptionalKeys<S>]?: Infer<S[K]> }
>;
type ObjectSchema<S extends Shape, More = unknown> = Schema<Fields<S> & More>;

function check<T>(this: Schema<T>, ...rules: Rule<T>[]): Schema<T> {
  return { ...this, rules: [...this.rules ?? [], ...rules] };
}

/** The part of zod's vocabulary that Riegel uses. An object keeps the keys that its shape does not name. */
export const z = {
  string: (): Schema<string> => ({ kind: "string", check }),
  number: (): Schema<number> => ({ kind: "number", check }),
  boolean: (): Schema<boolean> => ({ kind: "boolean", check }),
  unknown: (): Schema => ({ kind: "unknown", check }),
  literal: <const T extends string | number>(value: T): Schema<T> => ({ kind: "values", values: [value], check }),
  null: (): Schema<null> => ({ kind: "values", values: [null], check }),
  enum: <const T extends readonly string[]>(values: T): Schema<T[number]> => ({ kind: "values", values, check }),
  optional: <T>(item: Schema<T>): Schema<T | undefined> & { kind: "optional" } => ({ kind: "optional", item, check }),
  array: <T>(item: Schema<T>): Schema<T[]> => ({ kind: "array", item, check }),
  record: <T>(key: Schema<string>, item: Schema<T>): Schema<Record<string, T>> => ({
    kind: "record",
    key,
    item,
    check,
  }),
  union: <const S extends readonly Schema[]>(
    choices: S,
    { error }: { error?: string } = {},
  ): Schema<Infer<S[number]>> => ({ kind: "union", choices, error, check }),
  object: <S extends Shape>(shape: S): ObjectSchema<S> => ({ kind: "object", shape, check }),
  looseObject: <S extends Shape>(shape: S): ObjectSchema<S, Record<string, unknown>> => ({
    kind: "object",
    shape,
    check,
  }),
  strictObject: <S extends Shape>(shape: S): ObjectSchema<S> => ({ kind: "object", shape, strict: true, check }),
  refine: <T>(test: (value: T) => unknown, { error }: { error: string }): Rule<T> => ({ test, error }),
};

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** With loops, as closures would allocate for each of the hundreds of values that a call checks. */
function hasForm(node: Description, value: unknown): boolean {
  switch (node.kind) {
    case "unknown":
      return true;
    case "number":
      return Number.isFinite(value);
    case "string":
      return typeof value === "string";
    case "boolean":
      return typeof value === "boolean";
    case "values":
      return node.values.includes(value as string);
    case "optional":
      return value === undefined || fits(node.item, value);
    case "array":
      if (!Array.isArray(value)) return false;
      for (let index = 0; index < value.length; index++) if (!fits(node.item, value[index])) return false;
      return true;
    case "union":
      for (const choice of node.choices) if (fits(choice, value)) return true;
      return false;
    case "record":
      if (!isObject(value)) return false;
      for (const key in value) if (!fits(node.key, key) || !fits(node.item, value[key])) return false;
      return true;
    case "object":
      if (!isObject(value)) return false;
      for (const key in value) {
        if (Object.hasOwn(node.shape, key) ? !fits(node.shape[key], value[key]) : node.strict) return false;
      }
      return requiredIn(node.shape).every((key) => Object.hasOwn(value, key));
  }
}

const required = new WeakMap<object, string[]>();

/** A rule has a few of some fifty keys, and a project may have hundreds of rules. */
function requiredIn(shape: Record<string, Description>): string[] {
  if (!required.has(shape)) required.set(shape, Object.keys(shape).filter((key) => !fits(shape[key], undefined)));
  return required.get(shape)!;
}

export function fits(node: Description, value: unknown): boolean {
  if (!hasForm(node, value)) return false;
  if (node.rules) { for (const { test } of node.rules) if (!test(value)) return false; }
  return true;
}

/** The value with known keys and listed values in their own spelling, where only letter case or outer spaces differ. */
export function withKnownSpelling(node: Description, value: unknown): unknown {
  const known = (text: string, names: readonly unknown[]): string =>
    names.includes(text.trim().toLowerCase()) ? text.trim().toLowerCase() : text;
  if (fits(node, value)) return value;
  if (node.kind === "values" && typeof value === "string") return known(value, node.values);
  if (node.kind === "optional") return withKnownSpelling(node.item, value);
  if (node.kind === "array" && Array.isArray(value)) return value.map((item) => withKnownSpelling(node.item, item));
  if ((node.kind !== "object" && node.kind !== "record") || !isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([written, item]) => {
      if (node.kind === "record") return [written, withKnownSpelling(node.item, item)];
      const key = known(written, Object.keys(node.shape).filter((name) => !Object.hasOwn(value, name)));
      return [key, Object.hasOwn(node.shape, key) ? withKnownSpelling(node.shape[key], item) : item];
    }),
  );
}

/** Returns the value as the schema's type, or throws a Refusal that says where it is wrong and how. */
export function validate<T>(schema: Schema<T>, value: unknown): T {
  if (fits(schema, value)) return value as T;
  throw new Refusal(problemsOf(schema, value).slice(0, MAX_PROBLEMS).join(" | "));
}

/** Every place where the value is wrong, and how. */
export function problemsOf(node: Description, value: unknown): string[] {
  if (fits(node, value)) return [];
  const problems = problemsWith(node, value);
  // zod passes over a key called __proto__, so it may have nothing to say.
  return problems.length ? problems : ["a key or value is not allowed"];
}

/** A string or a list of strings, as people write either. */
export function oneOrMany(item: Schema<string> = z.string()): Schema<string | string[]> {
  return z.union([item, z.array(item)], { error: "expected a string or a list of strings" });
}

/** A rule that a JSON Schema can state too. */
function bounded<T>(schema: Schema<T>, test: (value: T) => boolean, error: string, json: object): Schema<T> {
  return schema.check({ test, error, json });
}

export function filled(): Schema<string> {
  return bounded(z.string(), (text) => text.trim() !== "", "must not be empty", { pattern: "\\S" });
}

const range = (min: number, max: number): string => max === Infinity ? `of ${min} or more` : `from ${min} to ${max}`;

export function whole(min: number, max = Infinity): Schema<number> {
  const json = { type: "integer", minimum: min, ...max < Infinity && { maximum: max } };
  return bounded(
    z.number(),
    (value) => Number.isInteger(value) && value >= min && value <= max,
    `expected a whole number ${range(min, max)}`,
    json,
  );
}

export function listOf<T>(item: Schema<T>, min: number, max = Infinity): Schema<T[]> {
  const error = max < Infinity
    ? `expected ${min === max ? `exactly ${min}` : `${min} to ${max}`} entries`
    : min === 1
    ? "must not be empty"
    : `expected ${min} or more entries`;
  return bounded(z.array(item), ({ length }) => length >= min && length <= max, error, {
    minItems: min,
    ...max < Infinity && { maxItems: max },
  });
}
