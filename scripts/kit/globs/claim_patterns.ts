/**
 * The patterns that a claim reserves. Glob packages match a path but cannot say whether two patterns overlap, so one
 * comparison serves both questions here, and the guard can never disagree with the overlap check.
 */
import { statOf } from "../fs/files.ts";
import { isInside, realPath } from "../fs/real_path.ts";
import { UsageError } from "../util/errors.ts";
import { isAbsolute, join, relative, resolve } from "../util/path.ts";
import { excerpt, printable } from "../util/quote.ts";
import type { PathSet } from "./path_patterns.ts";

const MAX_PATTERNS = 200;
const MAX_PATTERN_LENGTH = 500;
/** A wildcard does not reach into these, so that reserving `*.md` stops nobody from reinstalling packages. */
const NOT_SOURCE = /(?:^|\/)(?:node_modules|\.git|\.venv)(?:\/|$)/;
/** `[id]` and `[...slug]` are folders in web frameworks far more often than sets of letters. */
const ROUTE = /^\[+(?:\.\.\.[\w-]+|[A-Za-z_]{2,})\]+$/;
const STAR = null;

/** One character, a set of them, or a star. */
type Token = string | { members: string; test(character: string): boolean } | typeof STAR;

const isWild = (name: string): boolean => /[*?]|\[.+\]/.test(name) && !ROUTE.test(name);

function setOf(text: string): Token {
  const negated = /^[!^]./.test(text);
  const ranges = [...text.slice(+negated).matchAll(/(.)(?:-(.))?/gsu)];
  const test = (character: string): boolean =>
    ranges.some(([, from, to = from]) => from <= character && character <= to) !== negated;
  return { members: text, test };
}

/** The ways to read a name: brackets may be a set of characters, or plain text as in `[id].tsx`. */
function readings(name: string): Token[][] {
  if (!isWild(name)) return [[...name]];
  const token = (text: string): Token =>
    text === "*"
      ? STAR
      : text === "?"
      ? { members: "", test: () => true }
      : text[0] === "[" && text.length > 2
      ? setOf(text.slice(1, -1))
      : text;
  const plain = [...name].map(token);
  return name.includes("[") ? [plain, name.match(/\[[^\]]+\]|./gsu)!.map(token)] : [plain];
}

function share(a: Exclude<Token, typeof STAR>, b: Exclude<Token, typeof STAR>): boolean {
  if (typeof a === "string") return typeof b === "string" ? a === b : b.test(a);
  if (typeof b === "string") return a.test(b);
  // Overlapping ranges share an end point, and two negated sets share any character that neither lists.
  return [...a.members, ...b.members, "\u{10000}"].some((character) => a.test(character) && b.test(character));
}

/** Searches pairs of positions from (0, 0) until `step` returns true. To bound the time, none is tried twice. */
function search(step: (i: number, j: number) => true | [number, number][]): boolean {
  const seen = new Set(["0,0"]);
  const pending: [number, number][] = [[0, 0]];
  for (const [i, j] of pending) {
    const next = step(i, j);
    if (next === true) return true;
    for (const place of next) if (seen.size < seen.add(place.join()).size) pending.push(place);
  }
  return false;
}

function tokensMeet(a: Token[], b: Token[]): boolean {
  return search((i, j) => {
    const [x, y] = [a[i], b[j]];
    if (i > a.length || j > b.length) return [];
    if (x === STAR || y === STAR) return [[i + 1, j], [i, j + 1]];
    if (x === undefined || y === undefined) return x === y || [];
    return share(x, y) ? [[i + 1, j + 1]] : [];
  });
}

/** Whether some path lies in both patterns. `isFile` says that nothing lies below a pattern's last name. */
export function overlap(first: string, second: string, isFile: (pattern: string) => boolean): boolean {
  if (first === "." || second === ".") return true;
  if (
    [[first, second], [second, first]].some(([x, y]) =>
      NOT_SOURCE.test(x) && !NOT_SOURCE.test(y) && y.split("/").some(isWild)
    )
  ) {
    return false;
  }
  const [a, b] = [first.split("/"), second.split("/")];
  return search((i, j) => {
    if (i >= a.length || j >= b.length) return [];
    const [lastA, lastB] = [i === a.length - 1, j === b.length - 1];
    if (a[i] === "**" || b[j] === "**") {
      const ends = (lastA && (a[i] === "**" || !isFile(first))) || (lastB && (b[j] === "**" || !isFile(second)));
      return ends || [[i + 1, j], [i, j + 1]];
    }
    if (!readings(a[i]).some((x) => readings(b[j]).some((y) => tokensMeet(x, y)))) return [];
    return lastA || lastB || [[i + 1, j + 1]];
  });
}

/** Whether a pattern names a file: by what exists at that path, or else by whether it has an extension. */
export function namesFile(pattern: string, root: string): boolean {
  return statOf(join(root, pattern))?.isFile() ?? /[^/]\.[^/*]+$/.test(pattern);
}

export function reservedPlace(pattern: string, root: string, foldsCase: boolean): PathSet {
  const names = pattern.split("/");
  const firstWild = names.findIndex(isWild);
  if (firstWild < 0) return { base: join(root, pattern) };
  const fold = (text: string): string => foldsCase ? text.toLowerCase() : text;
  const rest = names.slice(firstWild).map((name) => name === "**" ? undefined : readings(fold(name)));
  return {
    base: join(root, ...names.slice(0, firstWild)),
    matches(below): boolean {
      if (below === "" || (NOT_SOURCE.test(below) && !NOT_SOURCE.test(pattern))) return false;
      const path = fold(below).split("/");
      return search((i, j) => {
        if (i === rest.length) return true;
        if (j === path.length) return [];
        if (!rest[i]) return [[i + 1, j], [i, j + 1]];
        return rest[i].some((tokens) => tokensMeet(tokens, [...path[j]])) ? [[i + 1, j + 1]] : [];
      });
    },
  };
}

/** Splits at commas and line ends, and spells out `{a,b}`. */
function spelledOut(list: string): string[] {
  const pending = list.split(/[\r\n]+|,(?![^{]*\}|[^{}]*(?:\{[^{}]*\}[^{}]*)+\})/);
  const done = new Set<string>();
  for (const text of pending) {
    if (text.length > MAX_PATTERN_LENGTH) throw new UsageError(`a path may have ${MAX_PATTERN_LENGTH} characters`);
    if (done.size > MAX_PATTERNS || pending.length > 10 * MAX_PATTERNS) break;
    const group = /\{([^{}]*,[^{}]*)\}/.exec(text);
    if (group) pending.push(...group[1].split(",").map((choice) => text.replace(group[0], () => choice)));
    else if (text.trim()) done.add(text.trim());
  }
  if (done.size > MAX_PATTERNS || pending.length > 10 * MAX_PATTERNS) {
    throw new UsageError(`a claim may reserve ${MAX_PATTERNS} paths; name their folders instead`);
  }
  return [...done];
}

/** Turns what was typed in `cwd` into patterns from the project's root, which hold in every work tree. */
export function patternsFrom(lists: string[], cwd: string, roots: string[]): string[] {
  const typed = lists.join("\n");
  if (typed.length > MAX_PATTERNS * 100) throw new UsageError("--paths is too long; name folders instead");
  const tops = roots.map((root) => realPath(root)).sort((a, b) => b.length - a.length);
  const here = tops.some((top) => isInside(realPath(cwd), top)) ? realPath(cwd) : realPath(roots[0]);
  const patterns = spelledOut(typed).map((written) => {
    const refuse = (why: string): UsageError => new UsageError(`${printable(excerpt(written, 200))} ${why}`);
    if (/^!|[!@+*?]\(.*\)/.test(written)) throw refuse("cannot be reserved: only *, **, ?, [a-z] and {a,b} are known");
    const text = written.replace(/\\(?=[[\]()])/g, "").replaceAll("\\", "/");
    // As in .gitignore, a wildcard without a slash matches at any depth.
    const path = realPath(resolve(here, !text.includes("/") && /[*?]/.test(text) ? `**/${text}` : text));
    const top = text.startsWith("~/") ? undefined : tops.find((each) => isInside(path, each));
    if (top !== undefined) return relative(top, path) || ".";
    throw refuse(
      `is outside the project${isAbsolute(text) ? "; leave out the leading slash for a path within it" : ""}`,
    );
  });
  if (patterns.length === 0) throw new UsageError("--paths names no path");
  return [...new Set(patterns)];
}
