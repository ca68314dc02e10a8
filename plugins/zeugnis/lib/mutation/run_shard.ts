/** Runs the tool in one copy, time-boxed. */
import { appendFileSync } from "node:fs";
import { hostname } from "node:os";
import process from "node:process";
import { createExclusive, replaceFile } from "#kit/fs/files.ts";
import { Refusal } from "#kit/util/errors.ts";
import { mask } from "#kit/util/secrets.ts";
import { plural } from "#kit/util/text.ts";
import { adapterNamed } from "./adapters.ts";
import { markerOf, runIn } from "./copies.ts";
import type { RunRecord } from "./formats.ts";
import { recordPath, type Run, writeRecord } from "./runs.ts";

const PROGRESS_MS = 5000;
const MAX_LOG_CHARACTERS = 2 ** 23;

export async function runShard(run: Run, copy: string, workers: number, timeBoxSeconds: number): Promise<RunRecord> {
  const { kind, name, shard } = markerOf(copy);
  if (kind === "proof") throw new Refusal(`${copy} is a proof's copy, not a shard's`);
  const adapter = adapterNamed(shard.tool);
  const workspace = { root: run.root, copy, shard, env: run.env };
  adapter.locate(workspace);
  const command = adapter.command(workspace, workers);
  const record: RunRecord = {
    schema: "zeugnis/mutation-run/1",
    state: "running",
    pid: process.pid,
    host: hostname(),
    startedAt: new Date().toISOString(),
    timeBoxSeconds,
  };
  if (adapter.hasRun(copy) || !createExclusive(recordPath(run, `${kind}-${name}.run.json`), JSON.stringify(record))) {
    throw new Refusal(`${copy} holds a run already, and a copy is never used twice. Collect it, or start another run.`);
  }
  const log = recordPath(run, `${kind}-${name}.log`);
  replaceFile(log, "");
  let pending = "", logged = 0, shown = -1;
  // Whole lines only, as a secret may arrive in two pieces.
  const flush = (upTo: number): void => {
    if (upTo && logged < MAX_LOG_CHARACTERS) appendFileSync(log, mask(pending.slice(0, upTo)));
    logged += upTo;
    pending = pending.slice(upTo);
  };
  run.say(`${name}: running ${shard.tool} on ${plural(shard.files.length, "file")}`);
  const timer = setInterval(() => {
    const { done = shown, total } = adapter.progress?.(copy) ?? {};
    if (done !== shown) run.say(`${name}: ${shown = done} of ${total} mutants`);
  }, PROGRESS_MS);
  const { exit, timedOut, ms } = await runIn(workspace, command, timeBoxSeconds * 1000, (text) => {
    pending += text;
    flush(Math.max(pending.lastIndexOf("\n"), pending.lastIndexOf("\r")) + 1);
  }).finally(() => clearInterval(timer));
  flush(pending.length);
  Object.assign(record, { state: timedOut ? "timedOut" : exit === 0 ? "finished" : "failed", exit, ms });
  writeRecord(run, `${kind}-${name}.run.json`, record);
  return record;
}
