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

/** False while a living process holds it; a dead one's is taken over. Removing the file releases it. */
export function takeLock(path: string): boolean {
  const holder = peek(path);
  if (holder !== undefined && !isAliveProcess(Number(holder))) removeFile(path);
  return createExclusive(path, `${process.pid}`);
}
