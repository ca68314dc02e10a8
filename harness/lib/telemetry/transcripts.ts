/** Running totals of a transcript. A cursor keeps them with the offset, so that each line is read once. */
import { z } from "#kit/formats/schema.ts";
import { statOf } from "#kit/fs/files.ts";
import { readLines } from "#kit/fs/lines.ts";
import type { Call } from "#kit/hook.ts";
import { transcriptFiles } from "#kit/hosts/claude/transcripts.ts";
import { recordKind } from "#kit/project/records.ts";
import { basename } from "#kit/util/path.ts";
import { label, TRANSCRIPT_CURSORS } from "./usage_log.ts";

/** For one call. SessionEnd allows all hooks 1.5 s; what is left over is read at the next stop. */
const MAX_BYTES = 2 ** 24;
/** A message has one line for each block, and each repeats its usage. They lie close together. */
const REMEMBERED_MESSAGES = 32;
const amount = (value: unknown): number | undefined => typeof value === "number" ? value : undefined;

export const USAGE = ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];

export interface Totals {
  v: 1;
  offset: number;
  requests: number;
  tools: Record<string, number>;
  /** By model, in the order of USAGE. */
  tokens: Record<string, number[]>;
  recent: Record<string, number[]>;
  first?: string;
  last?: string;
}

export interface TranscriptUsage {
  /** Undefined for the main thread. */
  agent?: string;
  totals: Totals;
  grew: boolean;
  partial?: true;
  save(): void;
}

const cursors = recordKind<Totals>(TRANSCRIPT_CURSORS.folder, () =>
  z.object({
    v: z.literal(1),
    offset: z.number(),
    requests: z.number(),
    tools: z.record(z.string(), z.number()),
    tokens: z.record(z.string(), z.array(z.number())),
    recent: z.record(z.string(), z.array(z.number())),
    first: z.optional(z.string()),
    last: z.optional(z.string()),
  }), TRANSCRIPT_CURSORS);

function count(totals: Totals, line: string): void {
  if (totals.first && !line.includes('"assistant"')) return;
  let entry;
  try {
    entry = Object(JSON.parse(line));
  } catch {
    return;
  }
  if (Date.parse(entry.timestamp)) totals.first ??= totals.last = entry.timestamp;
  const { id, model, usage, content } = Object(entry.message);
  if (entry.type !== "assistant" || !usage || model === "<synthetic>") return;
  if (Date.parse(entry.timestamp)) totals.last = entry.timestamp;
  for (const block of Array.isArray(content) ? content : []) {
    const tool = block?.type === "tool_use" && label(block.name);
    if (tool) totals.tools[tool] = (amount(totals.tools[tool]) ?? 0) + 1;
  }
  const key = `#${id ?? entry.uuid}`;
  const before = totals.recent[key];
  const now = USAGE.map((name, index) => Math.max(amount(usage[name]) ?? 0, before?.[index] ?? 0));
  const name = label(model) ?? "unknown";
  totals.tokens[name] = now.map((value, index) => (totals.tokens[name]?.[index] ?? 0) + value - (before?.[index] ?? 0));
  totals.recent[key] = now;
  if (!before && ++totals.requests > REMEMBERED_MESSAGES) delete totals.recent[Object.keys(totals.recent)[0]];
}

function resume({ project }: Call, id: string, size: number): Totals {
  try {
    const stored = cursors.read(project, id);
    if (stored && stored.offset <= size) return stored;
  } catch { /* A damaged cursor only costs a second reading. */ }
  return { v: 1, offset: 0, requests: 0, tools: {}, tokens: {}, recent: {} };
}

function read(call: Call): TranscriptUsage[] {
  const { transcript: main, agentTranscript: own } = call.details;
  const path = call.event === "SubagentStop" ? own : main;
  if (typeof path !== "string") return [];
  let left = MAX_BYTES;
  // A subagent that ends in an API error has no stop of its own.
  return (call.event === "SessionEnd" ? transcriptFiles(path) : [path]).flatMap((file) => {
    const stat = statOf(file);
    if (!stat?.isFile()) return [];
    const id = basename(file).replace(/\.jsonl$/, "");
    const totals = resume(call, id, stat.size);
    const from = totals.offset;
    if (from < stat.size) totals.offset = readLines(file, (line) => count(totals, line), from, left);
    left -= totals.offset - from;
    return {
      agent: file === main ? undefined : label(id.replace(/^agent-/, "")),
      totals,
      grew: totals.offset > from,
      partial: left <= 0 && totals.offset < stat.size || undefined,
      save: () => cursors.replace(call.project, id, totals),
    };
  });
}

const readings = new WeakMap<Call, TranscriptUsage[]>();

/** The transcripts that this event concerns, read once for all hooks. */
export function transcriptUsage(call: Call): TranscriptUsage[] {
  if (!readings.has(call)) readings.set(call, read(call));
  return readings.get(call)!;
}
