/**
 * The audit trail: `state/trace/trace-YYYYMMDD.jsonl`, appended to and never rotated.
 *
 * ```ts
 * appendTrace(project, { actor, event: "gate_block", hook: "write_guard", note });
 * ```
 */
import { Buffer } from "node:buffer";
import { closeSync, fstatSync, openSync, readdirSync, readSync, writeSync } from "node:fs";
import { isFolder, readText } from "./files.ts";
import { once } from "./lazy.ts";
import { join } from "./path.ts";
import { openState, type Project } from "./project.ts";
import { excerpt } from "./quote.ts";
import { type Infer, validate, z } from "./schema.ts";

const MAX_RECORD_BYTES = 4096;
const MAX_FIELD_LENGTH = 1500;
const VERSION = 1;

const recordSchema = once(() => {
  const text = z.optional(z.string());
  return z.looseObject({
    v: z.optional(z.number()),
    ts: z.string(),
    actor: z.string(),
    event: z.string(),
    session: text,
    hook: text,
    tool: text,
    target: text,
    cwd: text,
    note: text,
    code: text,
    fingerprint: text,
  });
});

export type TraceRecord = Infer<ReturnType<typeof recordSchema>>;
export type TraceEntry = { actor: string; event: string } & Record<string, string | undefined>;

/** The record as one line, its fields masked and cut until it fits beside a leading newline. */
function lineOf(entry: TraceEntry, ts: string): string {
  for (let max = MAX_FIELD_LENGTH;; max = Math.floor(max * 0.7)) {
    const fields = Object.entries(entry).map(([key, value]) => [key, value && excerpt(value, max)]);
    const line = `${JSON.stringify(validate(recordSchema(), { v: VERSION, ts, ...Object.fromEntries(fields) }))}\n`;
    if (Buffer.byteLength(line) < MAX_RECORD_BYTES || max === 0) return line;
  }
}

/** One write, so that concurrent records never mix. Throws when the record was not written whole. */
export function appendTrace(project: Project, entry: TraceEntry): void {
  const ts = new Date().toISOString();
  const file = openSync(join(openState(project, "trace"), `trace-${ts.slice(0, 10).replaceAll("-", "")}.jsonl`), "a+");
  try {
    const { size } = fstatSync(file);
    const last = Buffer.from("\n");
    if (size > 0) readSync(file, last, 0, 1, size - 1);
    // After a torn line, start a fresh one: the damage must not swallow this record too.
    const bytes = Buffer.from((last[0] === 0x0a ? "" : "\n") + lineOf(entry, ts));
    if (writeSync(file, bytes) < bytes.length) throw new Error("the disk took only part of the record");
  } finally {
    closeSync(file);
  }
}

/** The trace's files, oldest first. */
export function traceFiles({ state }: Project): string[] {
  const folder = join(state, "trace");
  const names = isFolder(folder) ? readdirSync(folder) : [];
  return names.filter((name) => name.startsWith("trace-") && name.endsWith(".jsonl")).sort().map((name) =>
    `${folder}/${name}`
  );
}

/** One file's records, and how many of its lines were torn or malformed. */
export function readTraceFile(file: string): { records: TraceRecord[]; torn: number } {
  const records: TraceRecord[] = [];
  let torn = 0;
  for (const line of (readText(file) ?? "").split("\n")) {
    if (line.trim() === "") continue;
    try {
      records.push(validate(recordSchema(), JSON.parse(line)));
    } catch {
      torn++;
    }
  }
  return { records, torn };
}
