/**
 * The four numbers that show whether a file has been touched. Hooks ask this of hundreds of files on each call.
 *
 * ```ts
 * stampOf("a.txt")?.ctimeMs;
 * ```
 */
import { lstatSync, statSync } from "node:fs";
import process from "node:process";

export interface Stamp {
  ino: number;
  size: number;
  mtimeMs: number;
  ctimeMs: number;
}

type RawStat = (path: string, bigint: false, request: undefined, throwIfNoEntry: false) => Float64Array | undefined;

/**
 * Node 20 makes four dates for every stat, and collecting them takes longer than the system calls. So on 20.20, the
 * last of that line and the one that the selftest holds to `statSync`, its binding is asked directly.
 */
const raw = process.version.startsWith("v20.20.")
  ? (process as unknown as { binding(name: string): { stat?: RawStat; lstat?: RawStat } }).binding("fs")
  : {};

/** Undefined when there is no such file, or it cannot be reached. */
export function stampOf(path: string, followLink = true): Stamp | undefined {
  try {
    const ask = followLink ? raw.stat : raw.lstat;
    if (!ask) return (followLink ? statSync : lstatSync)(path, { throwIfNoEntry: false });
    const at = ask(path, false, undefined, false);
    return at &&
      { ino: at[7], size: at[8], mtimeMs: at[12] * 1e3 + at[13] / 1e6, ctimeMs: at[14] * 1e3 + at[15] / 1e6 };
  } catch {
    return undefined;
  }
}
