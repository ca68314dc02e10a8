/**
 * Spares a process at the end of a call. Before the call, it works out what the hooks would do if the call succeeds. If
 * that is only to append lines and to see that some paths are unchanged, it leaves word for `hooks/call_end.sh`.
 * Without that word, or if the call fails, a process starts and the hooks judge the end themselves.
 *
 * ```ts
 * await planEnd(call, hooks); // "v 1\n"
 * ```
 */
import { Buffer } from "node:buffer";
import { readdirSync } from "node:fs";
import { stampOf } from "../fs/file_stamp.ts";
import { exists, removeFile, replaceFile } from "../fs/files.ts";
import { CALL_ENDS, endFileOf, runningCalls } from "../project/open_calls.ts";
import { openState } from "../project/project.ts";
import { recordName } from "../project/records.ts";
import { relative } from "../util/path.ts";
import type { Call } from "./call.ts";
import { hookSettings, modeOf } from "./hook_settings.ts";
import { concerns, consult } from "./judge.ts";
import type { HookEntry } from "./verdict.ts";

/** Stands for the call's duration in a line. The script puts the real one in its place. */
const SOME_MS = 987654321012;
/** A shell writes a line of up to this length in one piece, so that parallel calls' lines never mix. */
const MAX_LINE_BYTES = 1000;

/** The script's instructions, or undefined where a process is needed. It only reads. */
export async function planEnd(call: Call, entries: HookEntry[]): Promise<string | undefined> {
  const end = call.atItsEnd(SOME_MS);
  const settings = call.settings(hookSettings());
  const due = entries.filter((entry) => concerns(entry, end) && modeOf(settings, entry.name) !== "off");
  if (due.some(({ plansEnd }) => !plansEnd)) return undefined;
  const [lines, foreseeable]: [string[], HookEntry[]] = [["v 1"], []];
  for (const entry of due) {
    const { needsEnd, isForeseeable, atEnd } = await entry.load();
    const needs = needsEnd?.(call) ?? false;
    if (needs === true) return undefined;
    for (const path of needs || []) lines.push(`${exists(path) ? "+" : "-"} ${path}`);
    const { unlessGone, marks, starts } = atEnd?.(call) ?? {};
    if (unlessGone) lines.push(`? ${unlessGone}`);
    if (marks) lines.push(`! ${marks}`);
    if (starts) lines.push(`& ${starts.join(" ")}`);
    if (isForeseeable) foreseeable.push(entry);
  }
  const { objections, notices, failures, effects } = await consult(end, foreseeable);
  if (objections.length + notices.length + failures.length > 0) return undefined;
  for (const effect of effects) {
    const appended = effect.asLine?.();
    if (!appended || Buffer.byteLength(appended.line) > MAX_LINE_BYTES) return undefined;
    lines.push(`> ${relative(call.project.state, appended.file)}`, `= ${appended.line}`);
  }
  return lines.some((line) => line.includes("\n")) ? undefined : `${lines.join("\n")}\n`;
}

/** After a PreToolUse that lets the call run. */
export async function leaveWord(call: Call, entries: HookEntry[]): Promise<void> {
  const { project, id } = call;
  const folder = openState(project, CALL_ENDS.folder);
  for (const name of readdirSync(folder)) {
    const isSpent = stampOf(`${folder}/${name}`)?.size === 0 && !runningCalls.writtenAt(project, name);
    if (isSpent) removeFile(`${folder}/${name}`);
  }
  const word = id && recordName(id) === id ? await planEnd(call, entries) : undefined;
  if (word) replaceFile(endFileOf(project, id!), word);
  else if (id) removeFile(endFileOf(project, id));
}
