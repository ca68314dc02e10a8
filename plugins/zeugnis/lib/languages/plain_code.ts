/** Code as plain text, for re-checks that must not rely on a syntax tree. */

import { languageOf } from "./language.ts";

/** Comments become spaces and each string a row of `"`, so that positions stay as they are. */
export function blanked(code: string, file: string): string {
  const quoted = languageOf(file)!.quoted;
  return code.replace(quoted, (text) => text.replace(/[^\n]/g, /^(?:#|\/[/*])/.test(text) ? " " : '"'));
}

/** The position after the bracket that closes the one at `open`, in blanked code. */
export function afterBracket(code: string, open: number): number {
  for (let [at, depth] = [open, 0]; at < code.length; at++) {
    if ("([{".includes(code[at])) depth++;
    else if (")]}".includes(code[at]) && --depth === 0) return at + 1;
  }
  return code.length;
}

export const commentsIn = (code: string, file: string): string[] =>
  code.match(languageOf(file)!.quoted)?.filter((text) => /^(?:#|\/[/*])/.test(text)) ?? [];

/** The pieces of a list's inside, split at its own commas. */
export function itemsOf(list: string, file: string): string[] {
  const code = blanked(list, file);
  const items = [];
  let from = 0;
  for (let at = 0; at <= code.length; at++) {
    if ("([{".includes(code[at])) at = afterBracket(code, at) - 1;
    else if (code[at] === "," || at === code.length) {
      items.push(list.slice(from, at).trim());
      from = at + 1;
    }
  }
  return items.filter(Boolean);
}
