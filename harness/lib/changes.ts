/** What a nudge looks at: the lines that one write has changed or, at a stop, all that the session has changed. */
import type { Call } from "#kit/hook.ts";
import { mayNudge } from "#kit/nudges.ts";
import { notesOf } from "./work_notes.ts";

export interface Change {
  /** Absolute. */
  path: string;
  /** From the root of its work tree. */
  name: string;
  /** Undefined for a new file and for a deleted one. For a single edit, only the edited part. */
  before?: string;
  after?: string;
  /** Trimmed. A line that has only moved within the file is in neither. */
  added: string[];
  removed: string[];
  /** The index of the last note that names it. */
  note: number;
}

const MAX_WRITE_LENGTH = 2 ** 18;
/** Longer lines are data or minified code, and would make the patterns slow. */
const MAX_LINE_LENGTH = 400;

export const isCode = (name: string): boolean =>
  /\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kts?|swift|scala|cs|cc?|cpp|h|hpp|php|exs?|dart|vue|svelte|sh)$/.test(name) &&
  !isSample(name);
export const isSample = (name: string): boolean =>
  /(?:^|\/)(?:_*fixtures?_*|testdata|__snapshots__|templates?|examples?|vendor|third_party|node_modules)\//.test(name);
export const isTest = (name: string): boolean =>
  /(?:^|\/)(?:_*tests?_*|spec|e2e)\/|(?:^|\/)test_[^/]*$|(?:[._-](?:self)?(?:test|spec)|[a-z]Tests?)\.\w+$/.test(name);

/** The line with the text of its strings left out. */
export const unquoted = (line: string): string => line.replace(/(["'`])(?:\\.|(?!\1)[^\\])*\1/g, '""');

export const linesOf = (text = ""): string[] =>
  text.split("\n").map((line) => line.trim().slice(0, MAX_LINE_LENGTH)).filter(Boolean);

/** Those of `lines` that `others` does not match one for one. */
export function without(lines: string[], others: string[], key = (line: string): string => line): string[] {
  const left = new Map<string, number>();
  for (const other of others) left.set(other, (left.get(other) ?? 0) + 1);
  return lines.filter((line) => {
    const count = left.get(key(line));
    if (count) left.set(key(line), count - 1);
    return !count;
  });
}

/** The first change that adds such a line, if the changes add more of them than they remove: moving one is not adding. */
export function gaining(changes: Change[], test: (line: string) => boolean): Change | undefined {
  const gains = changes.map(({ added, removed }) => added.filter(test).length - removed.filter(test).length);
  return gains.reduce((sum, gain) => sum + gain, 0) > 0 ? changes[gains.findIndex((gain) => gain > 0)] : undefined;
}

/** Speaking at a stop costs a turn, so never twice in a row, nor while other agents are still at work. */
export function isAtRest({ payload: { stop_hook_active, background_tasks: tasks } }: Call): boolean {
  return !stop_hook_active &&
    !(Array.isArray(tasks) && tasks.some((task) => task?.status === "running" && /agent|workflow/.test(task.type)));
}

export function changeOf(path: string, name: string, before?: string, after?: string, note = -1): Change {
  const [old, now] = [linesOf(before), linesOf(after)];
  return { path, name, before, after, added: without(now, old), removed: without(old, now), note };
}

function written(call: Call): Change[] {
  const { originalFile, type } = (call.payload.tool_response ?? {}) as { originalFile?: unknown; type?: unknown };
  const { root } = call.project;
  return call.changes.flatMap(({ path, content = "", displaced, replaces }) => {
    const before = displaced ?? (typeof originalFile === "string" ? originalFile : undefined);
    const known = before !== undefined || (replaces && type !== "update");
    return known && path.startsWith(`${root}/`) && content.length + (before?.length ?? 0) < MAX_WRITE_LENGTH
      ? [changeOf(path, path.slice(root.length + 1), before, content)]
      : [];
  });
}

const found = new WeakMap<Call, Change[]>();

/** None when `cause` can no longer be spoken of, so that no work is done in vain. */
export async function changesFor(call: Call, cause?: string): Promise<Change[]> {
  if (call.kind !== "write" && (!isAtRest(call) || (cause && !mayNudge(call, cause)))) return [];
  if (!found.has(call)) {
    // If git fails, one hook's failure is recorded, and the others do not wait for it again.
    found.set(call, []);
    if (call.kind === "write") found.set(call, written(call));
    else if (notesOf(call).some(({ edits }) => edits?.length)) {
      found.set(call, (await import("./session_changes.ts")).sessionChanges(call));
    }
  }
  return found.get(call)!;
}

/** The model's closing words, without code blocks and quotations. */
export function closingWords({ payload }: Call): string {
  return String(payload.last_assistant_message ?? "").slice(-8000).replace(/```[^]*?```|^>.*/gm, "");
}
