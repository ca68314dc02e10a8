/**
 * Starts git for every other module. A hook does so only after one of its rules has matched.
 *
 * ```ts
 * git(root, ["ls-files", "a.txt"]); // "a.txt\n"
 * ```
 */
import type { Buffer } from "node:buffer";
import type { SpawnSyncReturns } from "node:child_process";
import process from "node:process";
import type { Environment } from "../fs/real_path.ts";
import { childProcess } from "../util/lazy.ts";

const TIMEOUT_MS = 10_000;
const MAX_OUTPUT_BYTES = 2 ** 28;
/** Git sets these for its own hooks; left in place they would point us at another repository than `cwd`'s. */
const LOCATORS = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

/** Variables for one run of git, such as another index. */
export type GitEnv = Record<string, string>;

export interface GitOptions {
  input?: string | Buffer;
  /** Added to this process's variables. */
  env?: Environment;
  timeoutMs?: number;
  maxBytes?: number;
}

/** An environment in which git finds the repository by the current folder. */
export function withoutGitLocation(env: Environment): Environment {
  const rest = { ...env };
  for (const name of LOCATORS) delete rest[name];
  return rest;
}

/** Runs git and returns how it ended, for a caller that words its own failures. */
export function runGit(
  cwd: string,
  args: readonly string[],
  { input, env, timeoutMs = TIMEOUT_MS, maxBytes = MAX_OUTPUT_BYTES }: GitOptions = {},
): SpawnSyncReturns<Buffer> {
  return childProcess().spawnSync("git", ["-C", cwd, ...args], {
    env: { ...withoutGitLocation(process.env), ...env },
    input,
    timeout: timeoutMs,
    maxBuffer: maxBytes,
  });
}

/** Git's output, or undefined when it exits non-zero. A git that is missing, killed or too slow throws. */
export function gitBytes(cwd: string, args: readonly string[], input?: string, more: GitEnv = {}): Buffer | undefined {
  const env = { GIT_OPTIONAL_LOCKS: "0", GIT_NO_LAZY_FETCH: "1", ...more };
  const { error, status, signal, stdout } = runGit(cwd, args, { input, env });
  // A git that refuses at once, as outside a repository, has closed its input before all of it is written.
  if (status && (error as { code?: string })?.code === "EPIPE") return undefined;
  if (error || signal) throw new Error(`git ${args[0]} gave no answer (${error?.message ?? signal})`);
  return status === 0 ? stdout : undefined;
}

export function git(cwd: string, args: readonly string[], input?: string, more?: GitEnv): string | undefined {
  return gitBytes(cwd, args, input, more)?.toString("utf8");
}

/** The bytes at a revision of those files that it has. Paths are relative to `cwd`. */
export function committedFiles(
  cwd: string,
  paths: readonly string[],
  revision = "HEAD",
  more?: GitEnv,
): Map<string, Buffer> {
  const asked = paths.filter((path) => !path.includes("\n") && !path.startsWith("../"));
  const output = gitBytes(cwd, ["cat-file", "--batch"], asked.map((path) => `${revision}:./${path}\n`).join(""), more);
  const files = new Map<string, Buffer>();
  let at = 0;
  for (const path of output ? asked : []) {
    const start = output!.indexOf("\n", at) + 1;
    const header = /^[0-9a-f]+ (\w+) (\d+)\n$/.exec(output!.toString("utf8", at, start));
    at = header ? start + Number(header[2]) + 1 : start;
    if (header?.[1] === "blob") files.set(path, output!.subarray(start, at - 1));
  }
  return files;
}

export function committedBytes(cwd: string, path: string, revision = "HEAD"): Buffer | undefined {
  return committedFiles(cwd, [path], revision).get(path);
}
