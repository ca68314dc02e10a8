/**
 * Runs a program in a process group of its own, and ends the whole group when its time is up or we are stopped.
 *
 * ```ts
 * const { timedOut } = await runWithTimeout(["sleep", "60"], { cwd, env, timeoutMs: 50 });
 * timedOut; // true
 * ```
 */
import { spawn } from "node:child_process";
import process from "node:process";
import type { Environment } from "../fs/real_path.ts";

const KEPT_CHARACTERS = 2 ** 22;
const GRACE_MS = 2000;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export interface RunOptions {
  cwd: string;
  env: Environment;
  timeoutMs: number;
  /** Gets the output as it comes. */
  onOutput?(text: string): void;
}

export interface RunResult {
  /** Undefined when it did not end by itself. */
  exit?: number;
  timedOut: boolean;
  /** Why it could not start, or the signal that ended it. */
  failure?: string;
  /** The last four million characters of each. */
  stdout: string;
  stderr: string;
  ms: number;
}

const groups = new Set<number>();

function signalGroup(pid: number, signal: "SIGTERM" | "SIGKILL"): void {
  try {
    process.kill(-pid, signal);
  } catch {
    // It has ended already.
  }
}

function stopAll(): void {
  for (const pid of groups) signalGroup(pid, "SIGKILL");
  process.exit(130);
}

/** Its stdin is closed. What it leaves running in its group is ended with it. */
export function runWithTimeout(
  [program, ...args]: string[],
  { cwd, env, timeoutMs, onOutput }: RunOptions,
): Promise<RunResult> {
  const started = Date.now();
  const result: RunResult = { timedOut: false, stdout: "", stderr: "", ms: 0 };
  const child = spawn(program, args, { cwd, env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const { pid } = child;
  if (pid && groups.add(pid).size === 1) SIGNALS.forEach((signal) => process.on(signal, stopAll));
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream]?.setEncoding("utf8").on("data", (text: string) => {
      result[stream] += text;
      if (result[stream].length > 2 * KEPT_CHARACTERS) result[stream] = result[stream].slice(-KEPT_CHARACTERS);
      onOutput?.(text);
    });
  }
  return new Promise((resolve) => {
    let timer = setTimeout(() => {
      result.timedOut = true;
      signalGroup(pid!, "SIGTERM");
      timer = setTimeout(() => signalGroup(pid!, "SIGKILL"), GRACE_MS);
    }, timeoutMs);
    const finish = (): void => {
      clearTimeout(timer);
      child.stdout?.destroy();
      child.stderr?.destroy();
      if (groups.delete(pid!) && groups.size === 0) SIGNALS.forEach((signal) => process.off(signal, stopAll));
      resolve({ ...result, ms: Date.now() - started });
    };
    child.on("error", (error) => (result.failure = error.message, finish()));
    child.on("exit", (code, signal) => {
      if (!result.timedOut) Object.assign(result, code === null ? { failure: `ended by ${signal}` } : { exit: code });
      signalGroup(pid!, "SIGKILL");
      clearTimeout(timer);
      // A process that has left the group may hold the pipes open for good.
      timer = setTimeout(finish, GRACE_MS);
    });
    child.on("close", finish);
  });
}
