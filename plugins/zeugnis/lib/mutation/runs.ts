/** A run's folder, and what is read from it. */
import { hostname } from "node:os";
import { entriesOf, exists, replaceFile, statOf } from "#kit/fs/files.ts";
import { isAliveProcess } from "#kit/fs/locks.ts";
import type { Environment } from "#kit/fs/real_path.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { Refusal } from "#kit/util/errors.ts";
import { sha256 } from "#kit/util/hash.ts";
import { OUTPUT, outputPath } from "../output.ts";
import {
  FOLDERS,
  type Kind,
  NAME,
  type Plan,
  planSchema,
  readRecord,
  type Results,
  resultsSchema,
  type RunRecord,
  runSchema,
  type Shard,
} from "./formats.ts";

/** Time for a cut-off tool to end, beyond its time box. */
const GRACE_SECONDS = 60;

export interface Run {
  root: string;
  id: string;
  env: Environment;
  /** Tells the user how it is going. */
  say(line: string): void;
}

export function checkedName(what: string, name: string): string {
  if (NAME.test(name)) return name;
  throw new Refusal(`${what} takes up to 100 letters, digits, dots, _ and -, not ${JSON.stringify(name)}`);
}

export const pathIn = ({ root, id }: Run, relative: string): string => outputPath(root, `mutation/${id}/${relative}`);
export const recordPath = (run: Run, name: string): string => pathIn(run, `records/${name}`);
export const copyPath = (run: Run, kind: keyof typeof FOLDERS, name: string): string =>
  pathIn(run, `${FOLDERS[kind]}/${name}`);

/** A mutant's id as a file name. Ids may differ in letter case alone, which some file systems do not tell apart. */
export const slugOf = (id: string): string =>
  NAME.test(id) && /-[0-9a-f]{10}$/.test(id)
    ? id
    : `${id.replace(/[^\w.]+/g, "_").replace(/^\./, "_").slice(0, 70)}-${sha256(id).slice(0, 10)}`;

export function writeRecord(run: Run, name: string, value: unknown): void {
  replaceFile(recordPath(run, name), `${JSON.stringify(value, null, 2)}\n`);
}

/** Copies and records are no part of the project's history. */
export function hideFromGit(root: string): void {
  const file = outputPath(root, "mutation/.gitignore");
  if (!exists(file)) replaceFile(file, "*\n");
}

/** The newest first. */
export function runIds(root: string): string[] {
  const planned = (id: string): number => statOf(outputPath(root, `mutation/${id}/records/plan.json`))?.mtimeMs ?? 0;
  return entriesOf(outputPath(root, "mutation")).filter((entry) => entry.isDirectory() && NAME.test(entry.name))
    .map(({ name }) => name).filter(planned).sort((a, b) => planned(b) - planned(a));
}

export function readPlan(run: Run): Plan {
  const file = recordPath(run, "plan.json");
  if (!exists(file)) throw new Refusal(`${OUTPUT}/mutation/ has no run ${run.id}. Start one with run or prepare.`);
  return readRecord(planSchema, file);
}

/** All of them, when no name is given. */
export function shardsNamed({ shards }: Plan, names: string[]): Shard[] {
  const unknown = names.find((name) => !shards.some((shard) => shard.name === name));
  if (unknown !== undefined) throw new Refusal(unknownName("shard", unknown, shards.map(({ name }) => name)));
  return shards.filter(({ name }) => !names.length || names.includes(name));
}

export function readResults(run: Run, kind: Kind, name: string): Results | undefined {
  const file = recordPath(run, `${kind}-${name}.results.json`);
  return exists(file) ? readRecord(resultsSchema, file) : undefined;
}

export function readRunRecord(run: Run, kind: Kind, name: string): RunRecord | undefined {
  const file = recordPath(run, `${kind}-${name}.run.json`);
  return exists(file) ? readRecord(runSchema, file) : undefined;
}

/** A record that says so is not enough: its process may have been killed. */
export function isRunning(record: RunRecord | undefined): boolean {
  return record?.state === "running" && (record.host !== hostname() || isAliveProcess(record.pid)) &&
    Date.now() < Date.parse(record.startedAt) + (record.timeBoxSeconds + GRACE_SECONDS) * 1000;
}

/** Works through `items` in `width` lanes. After a failure no more are started, and those under way are awaited. */
export async function inParallel<T>(
  items: T[],
  width: number,
  work: (item: T, lane: number) => Promise<void>,
): Promise<void> {
  let next = 0;
  const failures: unknown[] = [];
  await Promise.all(Array.from({ length: Math.max(Math.min(width, items.length), 1) }, async (_, lane) => {
    while (next < items.length && !failures.length) {
      await work(items[next++], lane).catch((error) => failures.push(error));
    }
  }));
  if (failures.length) throw failures[0];
}
