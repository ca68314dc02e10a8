/** Builds the zod schema for a description, and words zod's complaints for people. The build starts it on first use. */
import * as zod from "zod/mini";
import { unknownName } from "../util/did_you_mean.ts";
import type { Description } from "./schema_description.ts";

const MAX_KEYS = 5;

function bare(node: Description): zod.ZodMiniType {
  switch (node.kind) {
    case "string":
      return zod.string();
    case "number":
      return zod.number();
    case "boolean":
      return zod.boolean();
    case "unknown":
      return zod.unknown();
    case "values":
      return zod.literal(node.values);
    case "optional":
      return zod.optional(toZod(node.item));
    case "array":
      return zod.array(toZod(node.item));
    case "record":
      return zod.record(toZod(node.key) as zod.ZodMiniString, toZod(node.item));
    case "union":
      return zod.union(node.choices.map(toZod), { error: node.error });
    case "object": {
      const shape = Object.fromEntries(Object.entries(node.shape).map(([key, value]) => [key, toZod(value)]));
      return node.strict ? zod.strictObject(shape) : zod.looseObject(shape);
    }
  }
}

export function toZod(node: Description): zod.ZodMiniType {
  return bare(node).check(...(node.rules ?? []).map(({ test, error }) => zod.refine(test, { error })));
}

function typeName(value: unknown): string {
  if (value === undefined) return "nothing";
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

function explain(issue: zod.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_type") {
    return `expected ${issue.expected === "record" ? "object" : issue.expected}, found ${typeName(issue.input)}`;
  }
  if (issue.code === "invalid_key") return issue.issues[0]?.message;
  if (issue.code === "unrecognized_keys") {
    const known = Object.keys((issue.inst as zod.core.$ZodObject)._zod.def.shape);
    return issue.keys.slice(0, MAX_KEYS).map((key) => unknownName("key", key, known)).join(" ");
  }
  if (issue.code === "invalid_value") {
    const listed = issue.values.map((value) => JSON.stringify(value)).join(", ");
    if (typeof issue.input !== "string" || issue.values.length === 1) return `expected ${listed}`;
    return `${unknownName("value", issue.input, issue.values.map(String))} (one of ${listed})`;
  }
}

/** Where a value is wrong and how; nothing when it is right. */
export function problemsWith(node: Description, value: unknown): string[] {
  const { error } = toZod(node).safeParse(value, { error: explain, jitless: true });
  return (error?.issues ?? [])
    .map(({ path, message }) => path.length ? `${path.join(".")}: ${message}` : message);
}
