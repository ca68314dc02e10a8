/** What a nudge looks at: the lines that one write has changed or, at a stop, all that the session has changed. */
import { mayNudge } from "#kit/engine/nudges.ts";
import type { Call } from "#kit/hook.ts";
import { type FileDiff, fileDiffOf } from "./edit_diff.ts";
import { notesOf } from "./work_notes.ts";

const MAX_WRITE_LENGTH = 2 ** 18;

/** Speaking at a stop costs a turn, so never twice in a row, nor while other agents are still at work. */
export function isAtRest({ payload: { stop_hook_active, background_tasks: tasks } }: Call): boolean {
  return !stop_hook_active &&
    !(Array.isArray(tasks) && tasks.some((task) => task?.status === "running" && /agent|workflow/.test(task.type)));
}

function written(call: Call): FileDiff[] {
  const { originalFile, type } = (call.payload.tool_response ?? {}) as { originalFile?: unknown; type?: unknown };
  const { root } = call.project;
  return call.changes.flatMap(({ path, content = "", displaced, replaces }) => {
    const before = displaced ?? (typeof originalFile === "string" ? originalFile : undefined);
    const known = before !== undefined || (replaces && type !== "update");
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
export function closingWords({ payload }: Call): string {
  return String(payload.last_assistant_message ?? "").slice(-8000).replace(/```[^]*?```|^>.*/gm, "");
}
