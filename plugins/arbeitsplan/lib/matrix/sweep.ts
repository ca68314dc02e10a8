/** Runs the probe and then the open cells, each in a fresh folder. */
import { cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import process from "node:process";
import { isFolder, peek, removeFile, replaceFile } from "#kit/fs/files.ts";
import { takeLock } from "#kit/fs/locks.ts";
import { type Environment, realPath } from "#kit/fs/real_path.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { basename, join } from "#kit/util/path.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { type Call, call, type Host, hostFor } from "./call.ts";
import type { Cell, CellRecord } from "./cells.ts";
import { type Matrix, promptOf } from "./file.ts";
import { type Grade, grade } from "./graders.ts";

const MAX_API_ERRORS_IN_A_ROW = 5;
const KEPT_REPLY_CHARACTERS = 20_000;
const PROBE_MS = 90_000;

export interface Sweep {
  program: string;
  env: Environment;
  say(line: string): void;
}

/** A second run would pay for the same cells again. */
function lockResults(results: string): string {
  const path = join(results, "running.pid");
  if (takeLock(path)) return path;
  throw new Refusal(`process ${peek(path)} is running this matrix. If it is not, delete ${path}`);
}

function discard(folder: string, say: Sweep["say"]): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch (error) {
    say(`Could not remove ${folder}: ${messageOf(error)}`);
  }
}

async function probe(host: Host, matrix: Matrix, say: Sweep["say"]): Promise<void> {
  const plain = { id: "probe", plugins: [], model: matrix.arms[0].model, fingerprint: "" };
  const brief = { ...matrix, allowedTools: [], timeoutMs: Math.min(matrix.timeoutMs, PROBE_MS) };
  const cwd = mkdtempSync(join(host.scratch, "probe-"));
  const { reply, unmeasured, model, costUsd } = await call(host, brief, plain, "Reply with the word ready.", cwd);
  if (unmeasured) throw new Refusal(`the probe is UNMEASURED, so no cell was started: ${printable(unmeasured)}`);
  say(`Probe: ${model} answered "${excerpt(reply, 80)}"${costUsd === undefined ? "" : ` for $${costUsd.toFixed(4)}`}.`);
}

async function measure(host: Host, matrix: Matrix, { item, arm }: Cell, folder: string): Promise<Call & Grade> {
  const cwd = join(folder, "work");
  // The matrix and its results hold the answers, and a .git file leads back to the real repository.
  const filter = (path: string): boolean =>
    path !== matrix.file && path !== matrix.results && (basename(path) !== ".git" || isFolder(path));
  if (item.fixture) cpSync(item.fixture, cwd, { recursive: true, verbatimSymlinks: true, filter });
  else mkdirSync(cwd);
  const made = await call(host, matrix, arm, promptOf(arm, item), cwd);
  if (made.unmeasured) return { ...made, outcome: "UNMEASURED", reason: made.unmeasured };
  const env = { ...host.env, PWD: cwd, MATRIX_REPLY: join(folder, "reply.txt"), MATRIX_DIR: join(matrix.file, "..") };
  replaceFile(env.MATRIX_REPLY, made.reply);
  return { ...made, ...await grade(item.graders, made.reply, { cwd, env, timeoutMs: matrix.timeoutMs }) };
}

async function runCells(host: Host, matrix: Matrix, open: Cell[], say: Sweep["say"]): Promise<void> {
  const queue = [...open];
  let [done, apiErrors] = [0, 0];
  const runCell = async (cell: Cell): Promise<void> => {
    const folder = mkdtempSync(join(host.scratch, "cell-"));
    const { unmeasured: _, apiError, ...seen } = await measure(host, matrix, cell, folder).catch(
      (error): Call & Grade => ({ outcome: "UNMEASURED", reason: messageOf(error), reply: "", deniedCalls: 0, ms: 0 }),
    );
    const record: CellRecord = {
      version: 1,
      case: cell.item.id,
      arm: cell.arm.id,
      repeat: cell.repeat,
      at: new Date().toISOString(),
      ...seen,
      reply: excerpt(seen.reply, KEPT_REPLY_CHARACTERS),
      earlierCostUsd: (cell.record?.earlierCostUsd ?? 0) + (cell.record?.costUsd ?? 0),
    };
    replaceFile(cell.path, `${JSON.stringify(record, null, 2)}\n`);
    discard(folder, say);
    const reason = seen.reason ? `: ${seen.reason}` : "";
    say(`[${++done}/${open.length}] ${record.case} / ${record.arm} #${record.repeat} ${seen.outcome}${reason}`);
    apiErrors = apiError ? apiErrors + 1 : 0;
    if (apiErrors >= MAX_API_ERRORS_IN_A_ROW && queue.splice(0).length) {
      say(`Stopping after ${apiErrors} API errors in a row. Run again to go on.`);
    }
  };
  const work = async (): Promise<void> => {
    try {
      while (queue.length) await runCell(queue.shift()!);
    } finally {
      // After a record could not be written, further calls would be paid for and lost.
      queue.length = 0;
    }
  };
  for (const worker of await Promise.allSettled(Array.from({ length: matrix.parallel }, work))) {
    if (worker.status === "rejected") throw worker.reason;
  }
}

export async function sweep(matrix: Matrix, open: Cell[], { program, env, say }: Sweep): Promise<void> {
  if (!isFolder(matrix.results)) replaceFile(join(matrix.results, ".gitignore"), "*\n");
  const lock = lockResults(matrix.results);
  const scratch = realPath(mkdtempSync(join(tmpdir(), "riegel-matrix-")));
  const cleanUp = (): void => (discard(scratch, say), removeFile(lock));
  process.on("exit", cleanUp);
  try {
    const host = hostFor(program, env, scratch);
    await probe(host, matrix, say);
    await runCells(host, matrix, open, say);
  } finally {
    process.off("exit", cleanUp);
    cleanUp();
  }
}
