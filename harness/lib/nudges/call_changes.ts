/** What a nudge looks at: the lines that one write has changed or, at a stop, all that the session has changed. */
import { mayNudge } from "#kit/engine/nudges.ts";
import type { Call } from "#kit/hook.ts";
import { type FileDiff, fileDiffOf } from "./edit_diff.ts";
import { notesOf } from "./work_notes.ts";

const MAX_WRITE_LENGTH = 2 ** 18;

/** Speaking at a stop costs a turn, so never twice in a row, nor while other agents are still at work. */
export function isAtRest({ turnEnd }: Call): boolean {
  return !turnEnd.wasHeld && turnEnd.waitsFor !== "agents";
}

function written(call: Call): FileDiff[] {
  const { previousText, overwrote } = call.result;
  const { root } = call.project;
  return call.changes.flatMap(({ path, content = "", displaced, replaces }) => {
    const before = displaced ?? previousText;
    const known = before !== undefined || (replaces && !overwrote);
    return known && path.startsWith(`${root}/`) && content.length + (before?.length ?? 0) < MAX_WRITE_LENGTH
      ? [fileDiffOf(path, path.slice(root.length + 1), before, content)]
      : [];
  });
}

const found = new WeakMap<Call, FileDiff[]>();

/** None when `cause` can no longer be spoken of, so that no work is done in vain. */
export async function changesFor(call: Call, cause?: string): Promise<FileDiff[]> {
  if (call.kind !== "write" && (!isAtRest(call) || (cause && !mayNudge(call, cause)))) return [];
  if (!found.has(call)) {
    // If git fails, one hook's failure is recorded, and the others do not wait for it again.
    found.set(call, []);
    if (call.kind === "write") found.set(call, written(call));
    else if (notesOf(call).some(({ edits }) => edits?.length)) {
      found.set(call, (await import("./session_diff.ts")).sessionChanges(call));
    }
  }
  return found.get(call)!;
}

/** The model's closing words, without code blocks and quotations. */
export function closingWords({ turnEnd }: Call): string {
  return (turnEnd.lastMessage ?? "").slice(-8000).replace(/```[^]*?```|^>.*/gm, "");
}
