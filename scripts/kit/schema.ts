/**
 * The part of zod/mini that Riegel uses (named one by one, so that the build drops the rest), and plain-word errors.
 *
 * ```ts
 * validate(z.strictObject({ mode: z.string() }), { mdoe: "x" }); // throws: unknown key "mdoe"; did you mean "mode"?
 * ```
 */
import {
  array,
  boolean,
  enum as oneOf,
  literal,
  looseObject,
  number,
  object,
  optional,
  record,
  refine,
  strictObject,
  string,
  union,
  unknown,
} from "zod/mini";
import type { core, output, ZodMiniType } from "zod/mini";
import { Refusal } from "./errors.ts";
import { unknownName } from "./nearest.ts";

export const z = {
  array,
  boolean,
  enum: oneOf,
  literal,
  looseObject,
  number,
  object,
  optional,
  record,
  refine,
  strictObject,
  string,
  union,
  unknown,
};

export type Schema<T = unknown> = ZodMiniType<T>;
export type Infer<S> = output<S>;

const MAX_PROBLEMS = 5;

function typeName(value: unknown): string {
  if (value === undefined) return "nothing";
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

function explain(issue: core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_type") {
    return `expected ${issue.expected === "record" ? "object" : issue.expected}, found ${typeName(issue.input)}`;
  }
  if (issue.code === "unrecognized_keys") {
    const known = Object.keys((issue.inst as core.$ZodObject)._zod.def.shape);
    return issue.keys.slice(0, MAX_PROBLEMS).map((key) => unknownName("key", key, known)).join(" ");
  }
  if (issue.code === "invalid_value") {
    const listed = issue.values.map((value) => JSON.stringify(value)).join(", ");
    const guess = typeof issue.input === "string" && issue.values.length > 1;
    return guess
      ? `${unknownName("value", `${issue.input}`, issue.values.map(String))} (one of ${listed})`
      : `expected ${listed}`;
  }
}

/** Returns the value as the schema's type, or throws a Refusal that says where it is wrong and how. */
export function validate<T>(schema: Schema<T>, value: unknown): T {
  // Compiling a checker costs more than it saves in a process that checks a handful of values.
  const result = schema.safeParse(value, { error: explain, jitless: true });
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, MAX_PROBLEMS)
    .map(({ path, message }) => path.length ? `${path.join(".")}: ${message}` : message);
  throw new Refusal(problems.join(" | "));
}

/** A string or a list of strings, as people write either. */
export function oneOrMany(item: Schema<string> = string()): Schema<string | string[]> {
  return union([item, array(item)], { error: "expected a string or a list of strings" });
}

export function filled(): Schema<string> {
  return string().check(refine((text) => text.trim() !== "", { error: "must not be empty" }));
}
