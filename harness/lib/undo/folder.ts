/**
 * The folder of copies, as far as a hook needs it on every call.
 *
 *   blobs/   each content once, compressed, under its SHA-256
 *   trees/   for each work tree, what was uncommitted at the last look, and a sample of those paths for `call_end.sh`
 *   losses/  one record for each thing that can be undone
 *   queue/   the calls and prompts that have not been looked after yet
 *   due/     a marker for each of those that the next program should wait for
 *   untold/  a marker for each loss that its session has not been told of
 */
import { mkdirSync } from "node:fs";
import { entriesOf, exists, replaceFile } from "#kit/fs/files.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { findRepository, type Repository } from "#kit/git/repository.ts";
import type { Call } from "#kit/hook.ts";
import { copiesFolder } from "#kit/project/undo_copies.ts";
import { errorCode } from "#kit/util/errors.ts";
import { quickHash } from "#kit/util/hash.ts";
import { dirname } from "#kit/util/path.ts";

const PARTS = ["blobs", "trees", "losses", "queue", "due", "untold"] as const;
type Part = typeof PARTS[number];

/** The marker in `untold/` for a copy that could not be taken. */
export const FAILED = "failed";

export const pathIn = (repository: Repository, part: Part, name = ""): string =>
  `${copiesFolder(repository)}/${part}/${name}`;

/** Half-written files are left out. */
export const namesIn = (repository: Repository, part: Part): string[] =>
  exists(pathIn(repository, part))
    ? entriesOf(pathIn(repository, part)).map(({ name }) => name).filter((name) => name[0] !== ".")
    : [];

/** It makes no folder above its own, so that a late copy cannot bring back a repository that was deleted. */
export function openFolder(repository: Repository): void {
  for (const path of [copiesFolder(repository), ...PARTS.map((part) => pathIn(repository, part))]) {
    try {
      if (!exists(path)) mkdirSync(path, { mode: 0o700 });
    } catch (error) {
      if (errorCode(error) !== "EEXIST") throw error;
    }
  }
}

export function writeIn(
  repository: Repository,
  part: Part,
  name: string,
  data: Parameters<typeof replaceFile>[1],
): void {
  if (!exists(pathIn(repository, part))) openFolder(repository);
  replaceFile(pathIn(repository, part, name), data, 0o600);
}

export const treeName = (top: string): string => quickHash(top);

/** The work tree of the project's repository that the path lies in, with links resolved. */
export function treeAround(path: string, call: Call): string | undefined {
  const found = findRepository(path);
  if (!found) return undefined;
  if (realPath(found.commonDir) === realPath(call.project.repository!.commonDir)) return realPath(found.top);
  return found.top === "/" ? undefined : treeAround(dirname(found.top), call);
}

export const treeOf = (call: Call): string =>
  (call.cwd !== call.project.repository!.top && treeAround(call.cwd, call)) || realPath(call.project.repository!.top);
