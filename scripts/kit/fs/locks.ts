/**
 * Locks that a process holds for as long as it lives.
 *
 * ```ts
 * takeLock(join(root, "build.lock")); // true
 * ```
 */
import process from "node:process";
import { errorCode } from "../util/errors.ts";
import { createExclusive, peek, removeFile } from "./files.ts";

/** Another user's process counts too. */
export function isAliveProcess(pid: number): boolean {
  try {
    return pid > 0 && (process.kill(pid, 0), true);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

/** The second look rules out a holder that released the lock and ended after the first. */
function isAbandoned(path: string): boolean {
  const holder = peek(path);
  return holder !== undefined && !isAliveProcess(Number(holder)) && peek(path) === holder;
}

/** False while a living process holds it; a dead one's is taken over. Removing the file releases it. */
export function takeLock(path: string): boolean {
  if (createExclusive(path, `${process.pid}`)) return true;
  // Taking over has a lock of its own, or one process could remove what another has just taken over.
  const takeover = `${path}.takeover`;
  if (!isAbandoned(path) || !takeLock(takeover)) return false;
  try {
    if (isAbandoned(path)) removeFile(path);
    return createExclusive(path, `${process.pid}`);
  } finally {
    removeFile(takeover);
  }
}
