/**
 * The audit trail: `state/trace/trace-YYYYMMDD.jsonl`, appended to and never rotated.
 *
 * ```ts
 * appendTrace(project, { actor: "user:dev", event: "gate_block", hook: "write_guard", note: "why" });
 * ```
 */
import { Buffer } from "node:buffer";
import { readdirSync } from "node:fs";
import { type Infer, validate, z } from "../formats/schema.ts";
import { appendLine, exists, isFolder, readText } from "../fs/files.ts";
import { once } from "../util/lazy.ts";
import { join } from "../util/path.ts";
import { excerpt } from "../util/quote.ts";
import { STATE } from "./layout.ts";
import { linkState, openState, type Project } from "./project.ts";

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
    host: text,
    session: text,
    hook: text,
    rule: text,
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

/** The record as one line, its fields masked and cut until it fits between two newlines. */
function lineOf(entry: TraceEntry, ts: string): string {
  for (let max = MAX_FIELD_LENGTH;; max = Math.floor(max * 0.7)) {
    const fields = Object.entries(entry).map(([key, value]) => [key, value && excerpt(value, max)]);
    const line = JSON.stringify(validate(recordSchema(), { v: VERSION, ts, ...Object.fromEntries(fields) }));
    if (Buffer.byteLength(line) + 2 <= MAX_RECORD_BYTES || max === 0) return line;
  }
}

/** One write, so that concurrent records never mix. Throws when the record was not written whole. */
export function appendTrace(project: Project, entry: TraceEntry): void {
  const ts = new Date().toISOString();
  appendLine(
    join(openState(project, "trace"), `trace-${ts.slice(0, 10).replaceAll("-", "")}.jsonl`),
    lineOf(entry, ts),
  );
  // People and their programs read the trace through the link, which `git clean` may have removed.
  if (!exists(join(project.root, STATE))) linkState(project);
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
