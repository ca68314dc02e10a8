/**
 * The path patterns that people write in settings. A plain path means that file, or that folder with all in it.
 * A wildcard pattern without a slash matches at any depth, as in `.gitignore`.
 *
 * ```ts
 * pathSetOf("db/migrations/*.sql", "/repo", "/home/dev"); // { base: "/repo/db/migrations" }
 * ```
 */
import picomatch from "picomatch/posix.js";
import { type Schema, z } from "../formats/schema.ts";
import { statOf } from "../fs/files.ts";
import { isInside } from "../fs/real_path.ts";
import { resolve } from "../util/path.ts";

/** A file, or a folder with everything in it. */
export interface PathSet {
  base: string;
  /** Narrows it to some of the paths below `base`, which it is given relative to `base`. */
  matches?: (relative: string) => boolean;
  /** More paths that belong to the set. */
  also?: PathSet;
}

/** picomatch, for the other dialects. Imported through this file, a hook loads it only on first use. */
export function matcherOf(globs: string[], options: picomatch.PicomatchOptions): (path: string) => boolean {
  return picomatch(globs, options);
}

export function patternSchema(): Schema<string> {
  return z.string().check(
    z.refine((text) => text.trim() !== "", { error: "must not be empty" }),
    z.refine((text) => text[0] !== "!", {
      error: "a pattern cannot start with !, as nothing can be taken off the list",
    }),
  );
}

export function pathSetOf(written: string, root: string, home: string, foldsCase = false): PathSet {
  const pattern = written.trim().replace(/\\(?![*?[\]{}()])/g, "/").replace(/(?<=.)\/+(?:\*\*)?$/, "");
  const first = `/${pattern.split("/")[1]}`;
  if (pattern[0] === "/" && isInside(resolve(pattern), root)) return anchoredAt("/", pattern, home, foldsCase);
  // As in .gitignore, a leading slash means the project's root. What may be a path of the machine's is covered too.
  const mayBeAbsolute = pattern[0] === "/" && first !== "/" && statOf(first) && !statOf(root + first);
  const own = anchoredAt(root, pattern, home, foldsCase);
  return mayBeAbsolute ? { ...own, also: anchoredAt("/", pattern, home, foldsCase) } : own;
}

function anchoredAt(root: string, pattern: string, home: string, foldsCase: boolean): PathSet {
  const anchored = (path: string): string => resolve(root, path.replace(/^\/+/, "").replace(/^~(?=\/|$)/, () => home));
  const names = pattern.split("/");
  const firstWild = names.findIndex((name) => /[*?[{]/.test(name));
  // A folder may really be called `[id]`.
  if (firstWild < 0 || statOf(anchored(pattern))) return { base: anchored(pattern) };
  const glob = (names.length === 1 ? "**/" : "") + names.slice(firstWild).join("/");
  const test = picomatch([glob, `${glob}/**`], { dot: true, nocase: foldsCase });
  return {
    base: anchored(names.slice(0, firstWild).join("/")),
    matches: (relative) => relative !== "" && test(relative),
  };
}

/** Whether a path is in the set. Links are not resolved. */
export function includesPath({ base, matches, also }: PathSet, path: string): boolean {
  if (also && includesPath(also, path)) return true;
  return (path === base || path.startsWith(`${base}/`)) && (matches?.(path.slice(base.length + 1)) ?? true);
}
