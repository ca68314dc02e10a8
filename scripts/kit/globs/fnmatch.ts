/** takt's globs are fnmatch: `*` crosses `/`, and braces are plain text. No npm matcher has these rules. */
import { basename } from "../util/path.ts";

const TOKEN = /(?<=^|\/)\*\*\/|\*+|\?|\[!?\]?[^\]]*\]|[^]/gu;
const compiled = new Map<string, RegExp>();

export const hasWildcard = (pattern: string): boolean => /[*?[]/.test(pattern);

function translate(token: string): string {
  if (token === "**/") return "(?:.*/)?";
  if (token[0] === "*") return ".*";
  if (token === "?") return ".";
  if (!/^\[(?:![^]|[^!])[^]*\]$/.test(token)) return token.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const set = `[${token.slice(1, -1).replace(/[\\^[\]]/g, "\\$&").replace(/^!/, "^")}]`;
  try {
    return new RegExp(set, "u").source;
  } catch {
    // A range that runs backwards holds nothing.
    return "[]";
  }
}

/** Text that equals the pattern matches too, as a folder may really be called `[id]`. */
export function fnmatch(pattern: string, text: string, foldsCase = false): boolean {
  const key = `${+foldsCase}${pattern}`;
  if (!compiled.has(key)) {
    compiled.set(key, new RegExp(`^${pattern.replace(TOKEN, translate)}$`, foldsCase ? "siu" : "su"));
  }
  return pattern === text || compiled.get(key)!.test(text);
}

/** Whether any pattern matches the relative path, or its last name. */
export function matchesPath(patterns: string[], path: string, foldsCase = false): boolean {
  return patterns.some((pattern) =>
    fnmatch(pattern.replace(/^\.\//, ""), path, foldsCase) || fnmatch(pattern, basename(path), foldsCase)
  );
}
