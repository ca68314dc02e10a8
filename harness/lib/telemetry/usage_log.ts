/**
 * Usage records: `state/telemetry/usage-<number>.jsonl`. Rotation only starts the next number. No file is ever renamed
 * or rewritten, so a writer that is late for a rotation loses nothing.
 */
import { readdirSync } from "node:fs";
import process from "node:process";
import { stampOf } from "#kit/fs/file_stamp.ts";
import { appendLine, entriesOf, removeFile } from "#kit/fs/files.ts";
import type { Call, Effect, Verdict } from "#kit/hook.ts";
import { actorOf } from "#kit/project/actor.ts";
import { openState, type Project } from "#kit/project/project.ts";
import { type Retention, retention } from "#kit/project/records.ts";
import { excerpt } from "#kit/util/quote.ts";

export const ROTATE_BYTES = 8 * 2 ** 20;
export const KEPT_FILES = 32;
/** `hook_latency` records one in so many shell, write and read calls. */
export const LATENCY_SAMPLE = 8;
const ROOM_FOR_OPEN_CALLS = 2 ** 16;
const MAX_LABEL_LENGTH = 200;

/** How far each transcript has been read. */
export const TRANSCRIPT_CURSORS: Retention = retention("transcript-cursors", { days: 30 });

export const usageFile = (serial: number): string => `usage-${`${serial}`.padStart(6, "0")}.jsonl`;
/** 0 for any other file. */
export const serialOf = (name: string): number => name.startsWith("usage-") && +name.slice(6, -6) || 0;

/** A name or a path for a record. Masking is slow to start, and is spared where no secret can fit. */
export function label(value: unknown): string | undefined {
  if (typeof value !== "string" || !value) return undefined;
  return value.length > MAX_LABEL_LENGTH || /[\w+-]{20}|[= @]/.test(value) ? excerpt(value, MAX_LABEL_LENGTH) : value;
}

/** Not in the hook, whose built file would copy all of `process` at every call. */
export const processMs = (): number => process.uptime() * 1000;

export function appendUsage(project: Project, record: object): void {
  const folder = openState(project, "telemetry");
  const serials = readdirSync(folder).map(serialOf);
  const line = JSON.stringify(record);
  for (let serial = Math.max(1, ...serials); !appendLine(`${folder}/${usageFile(serial)}`, line, ROTATE_BYTES);) {
    serial++;
    for (const old of serials) if (old && old <= serial - KEPT_FILES) removeFile(`${folder}/${usageFile(old)}`);
  }
}

/** Undefined when a file has to be started, which `appendUsage` does. */
function currentFile({ state }: Project): string | undefined {
  const file = `${state}/telemetry/${
    usageFile(Math.max(1, ...entriesOf(`${state}/telemetry`).map(({ name }) => serialOf(name))))
  }`;
  return (stampOf(file)?.size ?? Infinity) < ROTATE_BYTES - ROOM_FOR_OPEN_CALLS ? file : undefined;
}

/** What every record starts with. */
export function stamp({ project, env, agentType, session, host }: Call, event: string): object {
  const actor = actorOf(project, env, label(agentType));
  return {
    v: 1,
    ts: new Date().toISOString(),
    actor,
    host: host.name,
    session: session?.slice(0, MAX_LABEL_LENGTH),
    event,
  };
}

/** `event` is the hook's name. Fields given as a function are worked out once all hooks have judged. */
export function record(call: Call, event: string, fields: object | (() => object), then?: () => void): Verdict {
  // Made while judging, as only that code is in the cache of compiled code.
  const start = stamp(call, event);
  const write = (): void => {
    appendUsage(call.project, { ...start, ...typeof fields === "function" ? fields() : fields });
    then?.();
  };
  const asLine: Effect["asLine"] = () => {
    const file = typeof fields === "function" || then ? undefined : currentFile(call.project);
    return file === undefined ? undefined : { file, line: JSON.stringify({ ...start, ...fields }) };
  };
  return { effects: [{ quiet: true, run: write, asLine }] };
}

/** How one program of a shell call ended. Only the whole command's status is known, and that may be another's. */
export function outcomeOf(call: Call, index: number): { outcome: string; ms?: number } {
  const { inBackground, interrupted, isUnknown, ms } = call.result;
  if (inBackground || isUnknown) return { outcome: "unknown" };
  const { runs } = call.shell;
  const failed = call.event === "PostToolUseFailure";
  const own = failed
    ? runs.slice(index + 1).every(({ program }) => program === "echo")
    : !/(?<![&>])&(?![&>])|\|\|/.test(call.command!) && (index === runs.length - 1 || !/[|;\n]/.test(call.command!));
  return { outcome: interrupted || !own ? "unknown" : failed ? "failed" : "passed", ms };
}
