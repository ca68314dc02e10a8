/**
 * JSON documents that people or models write, in formats that allow keys of their own.
 *
 * ```ts
 * const schema = z.looseObject({ fanOut: z.optional(z.number()) });
 * misspeltKeys(schema, readDocument("workflow.json")); // ['unknown key "fanout"; did you mean "fanOut"?']
 * ```
 */
import { readValidText } from "../fs/files.ts";
import { distance, unknownName } from "../util/did_you_mean.ts";
import { messageOf, Unreadable } from "../util/errors.ts";
import { parse } from "./jsonc.ts";
import { type Description, isObject } from "./schema.ts";

const MAX_DOCUMENT_BYTES = 2 ** 22;

function naming<T>(source: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new Unreadable(`${source}: ${messageOf(error).replace(`${source} `, "it ")}`);
  }
}

/** Comments, trailing commas and a Markdown fence around the whole are fine. */
export function parseDocument(text: string, source: string): unknown {
  return naming(source, () => parse(text.replace(/^\ufeff/, "").replace(/^(\s*)```\w*(\r?\n[^]*\n)```\s*$/, "$1$2")));
}

export function readDocument(path: string, maxBytes = MAX_DOCUMENT_BYTES): unknown {
  const text = naming(path, () => readValidText(path, maxBytes));
  if (text === undefined) throw new Unreadable(`${path}: no such file`);
  return parseDocument(text, path);
}

/** Whether `key` looks like a slip for `known`. */
export function isNear(key: string, known: string): boolean {
  const [a, b] = [key, known].map((name) => name.toLowerCase().replace(/[\s_-]/g, ""));
  return Math.abs(a.length - b.length) < 3 && distance(a, b) <= (b.length > 6 ? 2 : b.length > 3 ? 1 : 0);
}

/** Unknown keys that look like a known one which is absent, and so would silently do nothing. */
export function misspeltKeys(node: Description, value: unknown, path: string[] = []): string[] {
  if (node.kind === "optional") return misspeltKeys(node.item, value, path);
  if (node.kind === "union") return node.choices.flatMap((choice) => misspeltKeys(choice, value, path));
  if (node.kind === "array" && Array.isArray(value)) {
    return value.flatMap((item, index) => misspeltKeys(node.item, item, [...path, `${index}`]));
  }
  if (node.kind !== "object" || !isObject(value)) return [];
  return Object.entries(value).flatMap(([key, item]) => {
    if (Object.hasOwn(node.shape, key)) return misspeltKeys(node.shape[key], item, [...path, key]);
    const meant = Object.keys(node.shape).filter((known) => !Object.hasOwn(value, known) && isNear(key, known));
    return meant.length ? [`${path.length ? `${path.join(".")}: ` : ""}${unknownName("key", key, meant)}`] : [];
  });
}
