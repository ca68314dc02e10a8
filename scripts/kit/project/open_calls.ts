/**
 * The calls that may be changing guarded files. A call is open until its end event, until its session's next prompt,
 * stop or end, or until its host's process is gone.
 *
 * ```ts
 * openCalls(project).filter(({ phase }) => phase === "open"); // []
 * ```
 */
import { readlinkSync } from "node:fs";
import { type Infer, z } from "../formats/schema.ts";
import { stampOf } from "../fs/file_stamp.ts";
import { exists, removeFile } from "../fs/files.ts";
import { isAliveProcess } from "../fs/locks.ts";
import { findUp } from "../fs/real_path.ts";
import type { Project } from "./project.ts";
import { type RecordKind, recordKind, recordName, type Retention, retention } from "./records.ts";

function callSchema() {
  const [text, texts, flag] = [z.optional(z.string()), z.optional(z.array(z.string())), z.optional(z.boolean())];
  // Version 1 has the session, and a snapshot that is no longer needed.
  return z.object({
    v: z.union([z.literal(1), z.literal(2)]),
    session: text,
    agent: text,
    agent_type: text,
    /** The host's process, and the namespace in which that number holds. */
    pid: z.optional(z.number()),
    pid_space: text,
    /** The work trees that it is made in. */
    roots: texts,
    /** The guarded paths that it names, and has been let through to change. */
    names: texts,
    /** It can change nothing but those. */
    transparent: flag,
    only_git: flag,
    manages_hooks: flag,
    /** It runs `undo`, which restores only what this agent could write. */
    undoes: flag,
    trace: z.optional(z.object({ count: z.number(), newest: text, size: z.number() })),
  });
}

export type CallRecord = Infer<ReturnType<typeof callSchema>>;

export interface OpenCall extends CallRecord {
  id: string;
  /** `unchanged`: it has ended, and no watched file was newer than its record then. `lost`: its end never came. */
  phase: "open" | "ended" | "unchanged" | "lost";
  isDamaged?: boolean;
}

export const runningCalls: RecordKind<CallRecord> = recordKind("calls", callSchema, { days: 1 });

/**
 * For each call whose end needs no process, what `hooks/call_end.sh` is to do instead. That script empties the file when
 * it has done so.
 */
export const CALL_ENDS: Retention = retention("ends", { days: 1, count: 50 });

export const endFileOf = ({ state }: Project, id: string): string => `${state}/${CALL_ENDS.folder}/${recordName(id)}`;

/** Process numbers mean nothing across containers that share a repository. */
export function pidSpace(): string | undefined {
  return exists("/proc/self/ns/pid") ? readlinkSync("/proc/self/ns/pid") : undefined;
}

function readCall(project: Project, id: string): OpenCall[] {
  let record: CallRecord | undefined;
  try {
    record = runningCalls.read(project, id);
  } catch {
    return [{ v: 2, id, phase: "open", isDamaged: true }];
  }
  if (!record) return [];
  const isGone = !!record.pid && !isAliveProcess(record.pid) && record.pid_space === pidSpace();
  return [{
    ...record,
    id,
    phase: stampOf(endFileOf(project, id))?.size === 0 ? "unchanged" : isGone ? "lost" : "open",
  }];
}

export function openCalls(project: Project): OpenCall[] {
  return runningCalls.ids(project).flatMap((id) => readCall(project, id));
}

export function closeCall(project: Project, id: string): void {
  runningCalls.remove(project, id);
  removeFile(endFileOf(project, id));
}

/**
 * Whether a call may have made the last change to `path`. One that ended `unchanged` has not if the path is newer than
 * the call's record, as its end would have shown that. So a wrong clock can add doubt, and never removes any.
 */
export function mayHaveChanged(project: Project, call: OpenCall, path: string): boolean {
  if (call.phase !== "unchanged") return true;
  const record = stampOf(`${project.state}/${runningCalls.folder}/${call.id}.json`);
  // What is gone went when the nearest folder above it last changed.
  const changed = stampOf(findUp(path, (each) => !!stampOf(each, false)) ?? "/", false);
  return !record || !changed || changed.ctimeMs <= Math.max(record.mtimeMs, record.ctimeMs);
}
