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

type RawStat = (path: string, bigint: false, request: undefined, throwIfNoEntry: false) => Float64Array | undefined;

/** Not imported, as the dispatcher would then copy each of its properties. */
const node = globalThis.process as unknown as { version: string; binding(name: string): Record<string, RawStat> };

/**
 * Node 20 makes four dates for every stat, and collecting them takes longer than the system calls. So on 20.20, the
 * last of that line and the one that the selftest holds to `statSync`, its binding is asked directly.
 */
const raw = node.version.startsWith("v20.20.") ? node.binding("fs") : {};

/** Undefined when there is no such file, or it cannot be reached. */
export function stampOf(path: string, followLink = true): Stamp | undefined {
  try {
    const ask = followLink ? raw.stat : raw.lstat;
    if (!ask || path.includes("\0")) return (followLink ? statSync : lstatSync)(path, { throwIfNoEntry: false });
    const at = ask(path, false, undefined, false);
    return at &&
      {
        mode: at[1],
        ino: at[7],
        size: at[8],
        mtimeMs: at[12] * 1e3 + at[13] / 1e6,
        ctimeMs: at[14] * 1e3 + at[15] / 1e6,
      };
  } catch {
    return undefined;
  }
}
