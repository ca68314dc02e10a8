/**
 * Reads YAML, and so JSON too. It is too heavy for a hook to import from the start.
 *
 * ```ts
 * parseYaml("verdict: PASS\n", "review-decision.yaml"); // { verdict: "PASS" }
 * ```
 */
import { isScalar, LineCounter, parseDocument, visit } from "yaml";
import { messageOf, Refusal } from "../util/errors.ts";

/** Null for an empty text. Throws a Refusal that names the file and the line, and never quotes the text. */
export function parseYaml(text: string, file: string, schema: "core" | "failsafe" = "core"): unknown {
  const lineCounter = new LineCounter();
  // The parser takes no lone CR for the end of a line, so one comment would swallow the whole file.
  const document = parseDocument(text.replace(/\r\n?/g, "\n"), {
    schema,
    lineCounter,
    prettyErrors: false,
    merge: true,
    logLevel: "error",
    // Its own check compares each key with all before it, which takes minutes on a long map.
    uniqueKeys: false,
  });
  const [error] = document.errors;
  const fail = (offset: number, what: string): never => {
    throw new Refusal(`${file}: line ${lineCounter.linePos(offset).line}: ${what}`);
  };
  if (error) fail(error.pos[0], error.message);
  visit(document, {
    Map(_, { items }): void {
      const seen = new Set<unknown>();
      for (const key of items.map(({ key }) => key).filter((key) => isScalar(key))) {
        if (seen.has(key.value)) fail(key.range?.[0] ?? 0, "Map keys must be unique");
        seen.add(key.value);
      }
    },
  });
  try {
    return document.toJS();
  } catch (cause) {
    throw new Refusal(`${file}: ${messageOf(cause)}`);
  }
}
