/**
 * Whether an access reaches a set of paths, compared both as written and with links resolved. The selftest has the
 * table of how an access's modifiers combine.
 *
 * ```ts
 * touchedPath(access, { base: "/repo/harness" }, call); // "/repo/harness/data/rules.jsonc", or undefined
 * ```
 */
import { entriesOf, statOf } from "../fs/files.ts";
import { isInside, realPath } from "../fs/real_path.ts";
import type { PathSet } from "../globs/path_patterns.ts";
import type { Project } from "../project/project.ts";
import { type Access, isKnown, MARKS } from "./model.ts";

export interface MatchContext {
  project: Project;
  foldsCase(): boolean;
}

const MAX_ENTRIES_WALKED = 100_000;
/** Searching these for a pattern's matches would take too long to be of use. */
const NOT_SEARCHED = ["node_modules", ".git", ".venv", ".DS_Store"];

const knownSpellings = new WeakMap<object, string[]>();

/** The path as written and, if that differs, with links resolved. Kept for as long as `owner` lives. */
function spellingsOf(owner: object, path: string, followLast: boolean): string[] {
  if (!knownSpellings.has(owner)) knownSpellings.set(owner, [...new Set([path, realPath(path, followLast)])]);
  return knownSpellings.get(owner)!;
}

/** The first existing entry at or below `start` that passes; `test` gets its path from `start` on. */
function findBelow(start: string, test: (rest: string, isFolder: boolean) => boolean): string | undefined {
  const top = statOf(start);
  const pending: [string, boolean][] = top ? [["", top.isDirectory()]] : [];
  for (let seen = 0; seen < pending.length; seen++) {
    const [rest, isFolder] = pending[seen];
    const entries = isFolder ? entriesOf(start + rest) : [];
    // An empty folder holds nothing to guard.
    if ((!isFolder || entries.length > 0) && test(rest, isFolder)) return start + rest;
    for (const entry of entries) {
      if (!NOT_SEARCHED.includes(entry.name)) pending.push([`${rest}/${entry.name}`, entry.isDirectory()]);
    }
    if (pending.length > MAX_ENTRIES_WALKED) {
      throw new Error(`${start} has over ${MAX_ENTRIES_WALKED} entries to search; name a smaller folder`);
    }
  }
}

/** Whether `pick` accepts the entry or, with `tree`, a folder above it. */
function picks({ pick, tree }: Access, relative: string, isFolder: boolean): boolean {
  if (!pick || pick(relative, isFolder)) return true;
  const names = relative.split("/");
  return !!tree && relative !== "" && names.some((_, depth) => pick(names.slice(0, depth).join("/"), true));
}

/** `touchedPath` for one spelling of the access's path and one of the set's base. */
function overlap(
  access: Access,
  path: string,
  base: string,
  { matches }: PathSet,
  context: MatchContext,
): string | undefined {
  const within = (inner: string, outer: string): boolean =>
    isInside(inner, outer) || (context.foldsCase() && isInside(inner.toLowerCase(), outer.toLowerCase()));
  const below = (inner: string, outer: string): string => inner.slice(outer.length).replace(/^\//, "");
  const inside = within(path, base);
  if (!inside && !within(base, path)) return undefined;
  const isFolder = (): boolean => statOf(path, !access.keepsLink)?.isDirectory() ?? false;
  const spreads = access.tree || access.pick || access.blind;
  // All of the base counts, so any access inside it does, unless it is to a file that `pick` may reject.
  if (inside && !matches && (!access.pick || isFolder())) return path;
  // An access to one path is judged by its name, as the file may not exist yet.
  if (inside && matches && !access.pick && !(spreads && isFolder())) {
    return matches(below(path, base).replace(MARKS, "x")) ? path : undefined;
  }
  // What is left reaches the set only by going down into a folder, so it is judged by the files that are there.
  if (!spreads || (!inside && !isFolder())) return undefined;
  // Unpacking an archive or setting modes over the whole project is ordinary; integrity_guard sees any harm.
  const sweeping = access.blind || (access.metadata && !access.pick);
  if (sweeping && (within(context.project.root, path) || within(realPath(context.project.root), path))) {
    return undefined;
  }
  const start = inside ? path : base;
  return findBelow(
    start,
    (rest, folder) =>
      (!matches || (!folder && matches(below(start + rest, base)))) && picks(access, below(start + rest, path), folder),
  );
}

/** The path at which the access reaches the set. An access whose beginning is unknown reaches nothing. */
export function touchedPath(access: Access, place: PathSet, context: MatchContext): string | undefined {
  if (!isKnown(access.path[0])) return undefined;
  for (const path of spellingsOf(access, access.path, !access.keepsLink)) {
    for (const base of spellingsOf(place, place.base, true)) {
      const hit = overlap(access, path, base, place, context);
      if (hit !== undefined) return hit;
    }
  }
  return place.also && touchedPath(access, place.also, context);
}
