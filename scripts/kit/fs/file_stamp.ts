/**
 * The numbers that show what a file is, and whether it has been touched. Hooks ask this of hundreds of files on each call.
 *
 * ```ts
 * stampOf("a.txt")?.ctimeMs;
 * ```
 */
import { lstatSync, statSync } from "node:fs";

export interface Stamp {
  mode: number;
  ino: number;
  size: number;
  mtimeMs: number;
  ctimeMs: number;
}

/** Undefined when there is no such file, or it cannot be reached. */
export function stampOf(path: string, followLink = true): Stamp | undefined {
  try {
    return (followLink ? statSync : lstatSync)(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
