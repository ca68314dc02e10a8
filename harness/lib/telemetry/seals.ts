/**
 * Seals of the trace. `state/telemetry/seals/` has one file for each of the trace's, and each line of it holds the hash
 * of one range of bytes. Ranges may overlap, so two sessions can seal at once.
 */
import { Buffer } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";
import { entriesOf, readText, statOf } from "#kit/fs/files.ts";
import type { Project } from "#kit/project/project.ts";
import { traceFiles } from "#kit/project/trace.ts";
import { sha256 } from "#kit/util/hash.ts";
import { basename, join } from "#kit/util/path.ts";

export const SEALS = "telemetry/seals";
/** For one call, as SessionEnd allows all hooks 1.5 s. The next call goes on from there. */
const MAX_BYTES = 2 ** 24;
const MAX_FILES = 100;

export interface Seal {
  file: string;
  from: number;
  to: number;
  sha256: string;
}

function bytesOf(path: string, from: number, to: number): Buffer {
  const file = openSync(path, "r");
  try {
    const bytes = Buffer.alloc(to - from);
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, from));
  } finally {
    closeSync(file);
  }
}

const sealedFiles = ({ state }: Project): string[] =>
  entriesOf(join(state, SEALS)).map(({ name }) => name).filter((name) => name.endsWith(".jsonl")).sort();

/** Undefined for each line that is no seal. */
function sealsOf({ state }: Project, file: string): (Seal | undefined)[] {
  return (readText(join(state, SEALS, file)) ?? "").split("\n").filter(Boolean).map((line) => {
    try {
      const seal = JSON.parse(line);
      const fits = [seal.from, seal.to - seal.from].every((value) => Number.isInteger(value) && value >= 0);
      return fits && seal.to - seal.from <= MAX_BYTES ? seal : undefined;
    } catch {
      return undefined;
    }
  });
}

/** Seals for what the trace has gained since the last ones, oldest first. */
export function dueSeals(project: Project): Seal[] {
  // The day before the newest may have gained a record around midnight.
  const start = sealedFiles(project).slice(-2)[0] ?? "";
  let left = MAX_BYTES;
  return traceFiles(project).filter((path) => basename(path) >= start).slice(0, MAX_FILES).flatMap((path) => {
    const file = basename(path);
    const from = sealsOf(project, file).reduce((end, seal) => Math.max(end, seal?.to ?? 0), 0);
    const to = Math.min(statOf(path)?.size ?? 0, from + left);
    if (to <= from) return [];
    left -= to - from;
    return { file, from, to, sha256: sha256(bytesOf(path, from, to)) };
  });
}

export interface SealCheck {
  problems: string[];
  sealed_bytes: number;
  /** What no seal covers, and so was not checked. */
  unsealed_bytes: number;
}

export function checkSeals(project: Project): SealCheck {
  const check: SealCheck = { problems: [], sealed_bytes: 0, unsealed_bytes: 0 };
  for (const file of new Set([...sealedFiles(project), ...traceFiles(project).map((path) => basename(path))])) {
    const path = join(project.state, "trace", file);
    const size = statOf(path)?.size;
    const seals = sealsOf(project, file);
    const faults = new Set(seals.includes(undefined) ? ["one of its seals is damaged"] : []);
    let end = 0;
    for (const { from, to, sha256: hash } of seals.filter((seal) => !!seal).sort((a, b) => a.from - b.from)) {
      if (from > end) faults.add(`the seal of bytes ${end} to ${from} is gone`);
      end = Math.max(end, to);
      if (size === undefined) faults.add("it was sealed, and is gone");
      else if (size < to) faults.add(`it was cut to ${size} bytes after it was sealed`);
      else if (sha256(bytesOf(path, from, to)) !== hash) {
        faults.add(`bytes ${from} to ${to} changed after they were sealed`);
      }
    }
    check.problems.push(...[...faults].slice(0, 3).map((fault) => `trace/${file}: ${fault}`));
    check.sealed_bytes += end;
    check.unsealed_bytes += Math.max(0, (size ?? 0) - end);
  }
  return check;
}
