/** Whether a file's uncommitted content is this session's own doing, going by the session's notes. */
import { peek, statOf } from "#kit/fs/files.ts";
import { realPath } from "#kit/fs/real_path.ts";
import type { Call } from "#kit/hook.ts";
import { notesOf, workFolder } from "../nudges/work_notes.ts";

/** A call starts a moment after the hook that notes its time. */
const SLACK_MS = 250;
/** Without a record of its start, a session is taken to have begun this long before its first note. */
const FIRST_CALL_MS = 2000;
const MAX_START_BYTES = 2 ** 24;

interface Past {
  /** What was uncommitted when the session began. */
  found: Set<string>;
  edits: Set<string>;
  /** When its programs ran. */
  spans: [from: number, to: number][];
  since: number;
}

const known = new WeakMap<Call, Past>();

const startFile = (call: Call): string => `${call.project.state}/${workFolder(call)}/start.json`;

function foundAtStart(call: Call): string[] {
  try {
    const { top, dirty } = JSON.parse(peek(startFile(call), MAX_START_BYTES) ?? "");
    return Object.keys(dirty).map((name) => `${realPath(top)}/${name.replace(/\/$/, "")}`);
  } catch {
    return [];
  }
}

function pastOf(call: Call): Past {
  const notes = notesOf(call);
  return {
    found: new Set(foundAtStart(call)),
    edits: new Set([...new Set(notes.flatMap(({ edits = [] }) => edits))].map((path) => realPath(path, false))),
    spans: notes.flatMap(({ from, ms = 0 }) => from ? [[from - SLACK_MS, from + ms + SLACK_MS]] : []),
    since: Math.min(
      statOf(startFile(call))?.mtimeMs ?? Infinity,
      (notes[0]?.from ?? notes[0]?.at ?? Infinity) - FIRST_CALL_MS,
    ),
  };
}

/**
 * A tracked file's change is the session's if it has named the file in a write. Any other file must also be younger
 * than the session, and may instead have appeared while one of its programs ran.
 */
export function madeBySession(path: string, call: Call, isTracked = false): boolean {
  if (!known.has(call)) known.set(call, pastOf(call));
  const { found, edits, spans, since } = known.get(call)!;
  const folders = path.split("/").map((_, depth, names) => names.slice(0, depth + 1).join("/"));
  if (folders.some((each) => found.has(each))) return false;
  if (isTracked) return edits.has(path);
  // Where the file system keeps no time of birth, the last change has to do.
  const birthOf = (each: string): number => {
    const stat = statOf(each, false);
    return stat?.birthtimeMs || stat?.ctimeMs || 0;
  };
  const born = birthOf(path);
  return folders.some((each) => edits.has(each) && birthOf(each) >= since) ||
    spans.some(([from, to]) => born >= from && born <= to);
}
