/** The files that show that a step was done, and those that they must be newer than. */
import { entriesOf, filesBelow, peek, statOf } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { git } from "#kit/git/process.ts";
import { findRepository } from "#kit/git/repository.ts";
import { fnmatch, hasWildcard } from "#kit/globs/fnmatch.ts";
import { Refusal } from "#kit/util/errors.ts";
import { basename, dirname, join } from "#kit/util/path.ts";
import type { Declaration, Step } from "./declaration.ts";

const MAX_WALKED = 100_000;
const MAX_BLANK_BYTES = 4096;
const NOT_SEARCHED = [".git", "node_modules", ".venv", ".DS_Store"];

export const isFailure = (path: string): boolean => basename(path).startsWith("FAILED-");
export const timeOf = (path: string): number => statOf(path)?.mtimeMs ?? 0;

/** A regular file with more than white space in it. */
export function isFilled(path: string): boolean {
  const stat = statOf(path);
  return !!stat?.isFile() && (stat.size > MAX_BLANK_BYTES || !!peek(path)?.trim());
}

export function walk(folder: string): string[] {
  let seen = 0;
  return filesBelow(folder, (path) => {
    if (++seen > MAX_WALKED) throw new Refusal(`${folder} has over ${MAX_WALKED} entries to search`);
    return NOT_SEARCHED.includes(basename(path));
  });
}

/** The folder before a pattern's first wildcard. */
const stemOf = (pattern: string): string => dirname(`${pattern.split(/[*?[]/)[0]}x`);

export function isEvidence({ evidence }: Step, path: string): boolean {
  if (evidence.kind === "success") return false;
  if (evidence.kind === "file") return fnmatch(evidence.path, path);
  return isInside(dirname(path), evidence.path) || fnmatch(`${evidence.path}/*`, path);
}

/** When each of the step's evidence files was last written. Empty ones are left out. */
export function evidenceOf(step: Step, tree: string): Record<string, number> {
  const { path, kind } = step.evidence;
  if (kind === "success") return {};
  const folder = hasWildcard(path) ? stemOf(path) : kind === "dir" ? path : undefined;
  const found = folder === undefined ? [path] : walk(join(tree, folder)).map((name) => join(folder, name));
  return Object.fromEntries(
    found.filter((each) => isEvidence(step, each) && !isFailure(each) && isFilled(join(tree, each)))
      .map((each) => [each, timeOf(join(tree, each))]),
  );
}

/** The ignored files that a pattern names, or whose folder it does. */
export function ignoredFiles(tree: string, patterns: string[]): string[] {
  return patterns.filter((pattern) => pattern[0] !== "/").flatMap((pattern) => {
    const named = hasWildcard(pattern) ? stemOf(pattern) : join(pattern);
    if (named === "." || git(tree, ["check-ignore", "-q", "--", named]) === undefined) return [];
    return statOf(join(tree, named))?.isFile() ? [named] : walk(join(tree, named)).map((name) => join(named, name));
  });
}

/** The files that git tracks or would, and those ignored ones. */
export function projectFiles(tree: string, patterns: string[]): string[] {
  if (!findRepository(tree)) return walk(tree);
  const listed = git(tree, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  if (listed === undefined) throw new Refusal(`git cannot list the files of ${tree}`);
  return [...listed.split("\0").filter(Boolean), ...ignoredFiles(tree, patterns)];
}

/** The folders in which a `FAILED-*` file speaks of the marker at `place`. */
export function failureFolders(place: string, step: Step | undefined, tree: string): string[] {
  if (!step?.evidence.path) return [dirname(place)];
  const { path, kind } = step.evidence;
  return [dirname(place), join(tree, kind === "dir" && !hasWildcard(path) ? path : stemOf(path))];
}

/** A `FAILED-*` file from `since` on. One that is named after another marker concerns only that one. */
export function failureSince(declaration: Declaration, place: string, folders: string[], since: number) {
  const others = [...declaration.beats, ...declaration.steps].map((each) => `FAILED-${basename(each.place)}`)
    .filter((name) => name !== `FAILED-${basename(place)}`);
  return folders.flatMap((folder) => entriesOf(folder).map(({ name }) => join(folder, name)))
    .find((path) => isFailure(path) && path !== place && !others.includes(basename(path)) && timeOf(path) >= since);
}
