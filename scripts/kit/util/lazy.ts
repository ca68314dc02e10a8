/**
 * Built-ins that cost a hook 5 to 10 ms each to load, and that most calls never need.
 *
 * ```ts
 * crypto().randomUUID();
 * ```
 */
import type * as ChildProcess from "node:child_process";
import type * as Crypto from "node:crypto";
import { createRequire } from "node:module";
import process from "node:process";

export function crypto(): typeof Crypto {
  return createRequire(process.execPath)("node:crypto");
}

export function childProcess(): typeof ChildProcess {
  return createRequire(process.execPath)("node:child_process");
}

/** Wraps `make` so that it runs on first use, and only once. */
export function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => (made ??= { value: make() }).value;
}
