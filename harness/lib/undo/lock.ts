/** One process at a time changes the copies. */
import { peek, removeFile, statOf } from "#kit/fs/files.ts";
import { takeLock } from "#kit/fs/locks.ts";
import type { Repository } from "#kit/git/repository.ts";
import { copiesFolder } from "#kit/project/undo_copies.ts";
import { sleepSync } from "#kit/util/stdio.ts";
import { openFolder } from "./folder.ts";

/** No holder takes this long, so an older lock names a process that only has its number. */
const STALE_MS = 180_000;
const POLL_MS = 10;

export function pause(): void {
  sleepSync(POLL_MS);
}

/** A killed background process stays listed where nothing reaps it, as in many containers. */
function isStale(path: string): boolean {
  const age = Date.now() - (statOf(path)?.mtimeMs ?? Infinity);
  return age > STALE_MS || /\) Z /.test(peek(`/proc/${Number(peek(path))}/stat`) ?? "");
}

/** Does `work` and returns true, or returns false if another process still holds the lock after `waitMs`. */
export function withLock(repository: Repository, waitMs: number, work: () => void): boolean {
  openFolder(repository);
  const path = `${copiesFolder(repository)}/lock`;
  for (const end = Date.now() + waitMs; !takeLock(path); pause()) {
    if (isStale(path)) removeFile(path);
    else if (Date.now() >= end) return false;
  }
  try {
    work();
    return true;
  } finally {
    removeFile(path);
  }
}
