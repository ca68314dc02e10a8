/** Other tools' patterns for names, which have no sets, braces or escapes. */
import { escapeRegExp } from "../util/text.ts";

/** The source of a regular expression for a pattern whose only wildcard is `*`, for any text. */
export function starSource(pattern: string): string {
  return pattern.split("*").map(escapeRegExp).join(".*");
}

/** One entry of `GOPRIVATE`: it matches the leading parts of a module's path, and no wildcard crosses a slash. */
export function goModulePattern(pattern: string): RegExp {
  const source = escapeRegExp(pattern.trim().replace(/\/$/, "")).replaceAll("\\*", "[^/]*").replaceAll("\\?", "[^/]");
  return new RegExp(`^${source}(?:/|$)`);
}
