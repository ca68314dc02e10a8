/** Brace expansion. It works on a word's source text, before any other expansion, as in bash. */
import { TooComplex, UNKNOWN } from "../model.ts";

/** A longer range, such as `{1..9999}`, gives its first values and one unknown. */
const MAX_RANGE = 32;
const MAX_WORDS = 10_000;
const MAX_GROUPS = 64;

function range(body: string): string[] | undefined {
  const match = /^(?:(-?\d+)\.\.(-?\d+)|([a-z])\.\.([a-z]))(?:\.\.-?(\d+))?$/i.exec(body);
  if (!match) return undefined;
  const letters = match[3] !== undefined;
  const [from, to] = letters ? [match[3].charCodeAt(0), match[4].charCodeAt(0)] : [+match[1], +match[2]];
  const step = (Number(match[5]) || 1) * (from <= to ? 1 : -1);
  const count = Math.floor((to - from) / step) + 1;
  const width = /^0\d/.test(match[1] ?? "") ? match[1].length : 0;
  const values = Array.from({ length: Math.min(count, MAX_RANGE) }, (_, index) => from + index * step)
    .map((value) => letters ? `\\${String.fromCharCode(value)}` : String(value).padStart(width, "0"));
  return count > MAX_RANGE ? [...values, UNKNOWN] : values;
}

/** The first list or range whose brace closes. Expanding inner groups first gives the same words as bash does. */
function firstGroup(text: string): { start: number; end: number; choices: string[] } | undefined {
  const open: number[][] = [];
  const tokens = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|`[^`]*`|\$\([^)]*\)|\$\{[^}]*\}|[{},]/gs;
  for (const { 0: token, index } of text.matchAll(tokens)) {
    if (token === "{") open.push([index]);
    else if (token === ",") open.at(-1)?.push(index);
    else if (token === "}" && open.length) {
      const cuts = [...open.pop()!, index];
      const pieces = cuts.slice(1).map((cut, at) => text.slice(cuts[at] + 1, cut));
      const choices = pieces.length > 1 ? pieces : range(pieces[0]);
      if (choices) return { start: cuts[0], end: index + 1, choices };
    }
  }
}

export function expandBraces(source: string): string[] {
  const words = new Set<string>();
  let made = 0;
  const visit = (text: string, depth: number): void => {
    if (depth > MAX_GROUPS) throw new TooComplex(`a word has more than ${MAX_GROUPS} brace groups`);
    if (made > MAX_WORDS) return void words.add(UNKNOWN);
    const group = firstGroup(text);
    made += 1 + (text.length >> 8);
    if (!group) return void words.add(text);
    for (const choice of group.choices) visit(text.slice(0, group.start) + choice + text.slice(group.end), depth + 1);
  };
  visit(source, 0);
  return [...words];
}
