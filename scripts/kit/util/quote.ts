/**
 * Puts users' text into messages and shell lines so that it stays text.
 *
 * ```ts
 * shellLine(["cd", "my project"]); // "cd 'my project'"
 * ```
 */
import { quote } from "shell-quote";
import { mask } from "./secrets.ts";

/** How far past a cut we still look for a secret that began before it. */
const MASK_MARGIN = 8192;
export const CUT = "…[cut]";

export function shellLine(words: readonly string[]): string {
  // shell-quote escapes = : , @ and an inner ~ too, which need none and only make a line harder to read.
  return words.map((word) => /^[\w./:=,@%+\u2026-][\w./:=,@%+~^\u2026-]*$/.test(word) ? word : quote([word])).join(" ");
}

/** Masks secrets, then cuts to `max` characters and marks the cut. */
export function excerpt(text: string, max: number): string {
  const masked = mask(text.slice(0, max + MASK_MARGIN));
  return masked.length <= max && text.length <= max + MASK_MARGIN ? masked : `${masked.slice(0, max)}${CUT}`;
}

/** One line that cannot move a terminal's cursor or reorder what is shown. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => character === "\n" ? "\\n" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
