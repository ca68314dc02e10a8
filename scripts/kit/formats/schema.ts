/**
 * Schemas in zod's vocabulary. Starting zod costs a hook a quarter of Node's own start, so a schema is kept as a plain
 * description: a value that plainly fits passes at once, and zod judges and explains any other. The selftest holds
 * the two equal.
 *
 * ```ts
 * validate(z.strictObject({ mode: z.string() }), { mdoe: "x" }); // throws: unknown key "mdoe"; did you mean "mode"?
 * ```
 */
import type * as zod from "zod/mini";
import { Refusal } from "../util/errors.ts";
import type { Description, Rule } from "./schema_description.ts";
import { problemsWith } from "./zod_schema.ts";

const MAX_PROBLEMS = 5;

export type { Description };
export type Schema<T = unknown> = zod.ZodMiniType<T>;
export type Infer<S> = zod.output<S>;

function check(this: Description, ...rules: Rule[]): Description {
  return { ...this, rules: [...this.rules ?? [], ...rules] };
}

function describe(form: Description & { check?: typeof check }): Description {
  form.check = check;
  return form;
}

type Shape = Record<string, Description>;

const builders = {
  string: () => describe({ kind: "string" }),
  number: () => describe({ kind: "number" }),
  boolean: () => describe({ kind: "boolean" }),
  unknown: () => describe({ kind: "unknown" }),
  literal: (value: string | number) => describe({ kind: "values", values: [value] }),
  null: () => describe({ kind: "values", values: [null] }),
  enum: (values: string[]) => describe({ kind: "values", values }),
  optional: (item: Description) => describe({ kind: "optional", item }),
  array: (item: Description) => describe({ kind: "array", item }),
  record: (key: Description, item: Description) => describe({ kind: "record", key, item }),
  union: (choices: Description[], { error }: Partial<Rule> = {}) => describe({ kind: "union", choices, error }),
  object: (shape: Shape) => describe({ kind: "object", shape }),
  looseObject: (shape: Shape) => describe({ kind: "object", shape }),
  strictObject: (shape: Shape) => describe({ kind: "object", shape, strict: true }),
  refine: (test: Rule["test"], { error }: Pick<Rule, "error">): Rule => ({ test, error }),
};

/** Typed as zod's, so that types are inferred as usual. A schema's only method is `check`; `validate` applies it. */
export const z = builders as unknown as Pick<typeof zod, keyof typeof builders>;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** With loops and no closures, which would allocate for each of the hundreds of values that a call checks. */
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
      for (const key in node.shape) if (!fits(node.shape[key], value[key])) return false;
      if (node.strict) { for (const key in value) if (!Object.hasOwn(node.shape, key)) return false; }
      return true;
  }
}

export function fits(node: Description, value: unknown): boolean {
  if (!hasForm(node, value)) return false;
  if (node.rules) { for (const { test } of node.rules) if (!test(value)) return false; }
  return true;
}

/** The value with known keys and listed values in their own spelling, where only letter case or outer spaces differ. */
export function withKnownSpelling(schema: Schema | Description, value: unknown): unknown {
  const node = schema as Description;
  const known = (text: string, names: unknown[]): string =>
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
  if (fits(schema as unknown as Description, value)) return value as T;
  throw new Refusal(problemsOf(schema, value).slice(0, MAX_PROBLEMS).join(" | "));
}

/** Every place where the value is wrong, and how. */
export function problemsOf(schema: Schema, value: unknown): string[] {
  const node = schema as unknown as Description;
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
  return check.call(schema as unknown as Description, { test: test as Rule["test"], error, json }) as unknown as Schema<
    T
  >;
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
