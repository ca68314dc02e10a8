/** The regular expressions of rules. One that backtracks without end is cut off. */
import { Refusal } from "#kit/util/errors.ts";
import { finishesWithin } from "#kit/util/time_limit.ts";

const MAX_SEARCH_MS = 1000;
/** On a text up to this length, a pattern with one quantifier and no group cannot take long. */
const SHORT_TEXT = 10_000;

export class TooSlow extends Refusal {}

/** `^` and `$` match at each line. A leading `(?i)`, as other tools write it, ignores letter case. */
export function regexOf(pattern: string, ignoreCase = false): RegExp {
  const source = pattern.startsWith("(?i)") ? pattern.slice(4) : pattern;
  return new RegExp(source, ignoreCase || source !== pattern ? "gim" : "gm");
}

export interface Match {
  text: string;
  index: number;
}

export function matchesIn(text: string, pattern: string, ignoreCase?: boolean): Match[] {
  let found: Match[] = [];
  const search = (): unknown =>
    found = [...text.matchAll(regexOf(pattern, ignoreCase))].map((match) => ({ text: match[0], index: match.index }));
  // The watch on the time costs more than a usual search.
  const isQuick = text.length <= SHORT_TEXT && !/\(|[*+?{][^]*[*+?{]/.test(pattern.replace(/\\./g, ""));
  if (isQuick) search();
  else if (!finishesWithin(MAX_SEARCH_MS, search)) throw new TooSlow(`its pattern took over ${MAX_SEARCH_MS} ms`);
  return found;
}

export const isIn = (text: string, pattern: string, ignoreCase?: boolean): boolean =>
  matchesIn(text, pattern, ignoreCase).length > 0;
