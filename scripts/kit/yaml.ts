/**
 * Reads YAML, and so JSON too. It is too heavy for a hook to import from the start.
 *
 * ```ts
 * parseYaml("verdict: PASS\n", "review-decision.yaml"); // { verdict: "PASS" }
 * ```
 */
import { LineCounter, parseDocument } from "yaml";
import { messageOf, Refusal } from "./errors.ts";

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
  });
  const [error] = document.errors;
  if (error) throw new Refusal(`${file}: line ${lineCounter.linePos(error.pos[0]).line}: ${error.message}`);
  try {
    return document.toJS();
  } catch (cause) {
    throw new Refusal(`${file}: ${messageOf(cause)}`);
  }
}
