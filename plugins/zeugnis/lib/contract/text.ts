/** Reads code as characters, with no parser: the cheap first look, and the second method. */
import { escapeRegExp } from "#kit/util/text.ts";
const NOISE = {
  js:
    /\/\/.*|\/\*[^]*?(?:\*\/|$)|"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*'|`(?:[^`\\]|\\[^])*`|\/(?<=[(,=:!&|?] ?\/)(?:[^\\/\n[]|\\.|\[(?:[^\\\]\n]|\\.){0,200}\])+\//g,
  py: /#.*|"""(?:[^\\]|\\[^])*?"""|'''(?:[^\\]|\\[^])*?'''|"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*'/g,
};
const MAX_LIST_LENGTH = 20_000;

/** Of the same length, with spaces for comments and for what is inside quotes. */
export function withoutCommentsAndStrings(text: string, language: keyof typeof NOISE): string {
  return text.replace(
    NOISE[language],
    (noise) =>
      /^(?:#|\/[/*])/.test(noise) ? " ".repeat(noise.length) : `${noise[0].padEnd(noise.length - 1)}${noise[0]}`,
  );
}

/** The items between the bracket at `open` and its mate. With `angles`, `<` and `>` are brackets too. */
export function listAt(code: string, open: number, angles = false): string[] | undefined {
  const items = [];
  const end = Math.min(code.length, open + MAX_LIST_LENGTH);
  for (let at = open, from = open + 1, depth = 0; open >= 0 && at < end; at++) {
    const char = code[at];
    if (char === "(" || char === "[" || char === "{" || (angles && char === "<")) depth++;
    else if (char === ")" || char === "]" || char === "}" || (angles && char === ">" && code[at - 1] !== "=")) depth--;
    if (depth === 0 || (depth === 1 && char === ",")) {
      items.push(code.slice(from, at).trim());
      from = at + 1;
    }
    if (depth === 0) return items.filter(Boolean);
  }
}

export function firstList(text: string, language: keyof typeof NOISE, angles = false): string[] | undefined {
  const code = withoutCommentsAndStrings(text, language);
  return listAt(code, code.indexOf("("), angles);
}

export const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_$]+/gu) ?? [];

export const hasWord = (text: string, word: string): boolean =>
  new RegExp(`(?<![\\w$])${escapeRegExp(word)}(?![\\w$])`).test(text);

/** What a literal is, by how it starts. */
export function literalKind(code: string): "string" | "number" | "boolean" | undefined {
  if (/^[rfu]?(["'`])\s*\1$/i.test(code)) return "string";
  return /^\d[\w.]*$/.test(code) ? "number" : /^(?:true|false)$/i.test(code) ? "boolean" : undefined;
}

/** JavaScript without the bodies of the functions in it. */
export function withoutFunctions(code: string): string {
  let depth = 0;
  return code.replace(
    /(?:=>|\bfunction\b[^{}]{0,500}|\b(?!(?:if|for|while|switch|catch|await)\b)\w+\([^(){}]{0,500}\))\s*\{|[^]/g,
    (piece) => {
      if (piece.length > 1 || (depth && piece === "{")) depth++;
      else if (depth && piece === "}") depth--;
      return depth ? "" : piece;
    },
  );
}
