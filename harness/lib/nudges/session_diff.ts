/**
 * A session's own diff, committed or not. It leaves out files that the session never touched, what was uncommitted when
 * it began, and what a pull or a switch of branches has brought.
 */
import { markerOf } from "#kit/engine/nudges.ts";
import { peek, removeFile, replaceFile, statOf } from "#kit/fs/files.ts";
import { isInside, realPath } from "#kit/fs/real_path.ts";
import { committedFiles, git } from "#kit/git/process.ts";
import { findRepository, type Repository, workTrees } from "#kit/git/repository.ts";
import type { Call } from "#kit/hook.ts";
import { openState } from "#kit/project/project.ts";
import { dirname, join } from "#kit/util/path.ts";
import { movesSince, reflogLength, restingPoint } from "../changes/head_moves.ts";
import { type FileDiff, fileDiffOf, linesOf, without } from "./edit_diff.ts";
import { notesOf, workFolder } from "./work_notes.ts";

const MAX_FILES = 500;
const MAX_FILE_BYTES = 2 ** 20;
const MAX_START_LINES = 50_000;
const MAX_TRACKED_PATHS = 20_000;

interface Start {
  v: 1;
  top: string;
  /** The length of HEAD's reflog. */
  log: number;
  /** The hashes of the lines of each uncommitted file; null where they were not taken. A folder ends in a slash. */
  dirty: Record<string, string[] | null>;
}

function listed(top: string, ...args: string[]): string[] {
  const output = git(top, args);
  if (output === undefined) throw new Error(`git ${args[0]} failed in ${top}`);
  return output.split("\0").filter(Boolean);
}

/** Null for what is not a text file of a modest size. */
function textAt(path: string): string | undefined | null {
  const stat = statOf(path, false);
  if (!stat) return undefined;
  const text = stat.isFile() ? peek(path, MAX_FILE_BYTES) : undefined;
  return text === undefined || text.includes("\0") ? null : text;
}

/** Begins the session's notes afresh: between two runs of one session the files were somebody else's. */
export function noteStart(call: Call): void {
  const { repository } = call.project;
  if (!repository) return;
  const folder = openState(call.project, workFolder(call));
  removeFile(join(folder, "notes.jsonl"));
  const { top } = repository;
  const status = (untracked: string): string[] =>
    listed(top, "status", "--porcelain", "-z", "--no-renames", "--ignore-submodules", untracked);
  const all = status("-uall");
  let room = MAX_START_LINES;
  const dirty = (all.length > MAX_TRACKED_PATHS ? status("-unormal") : all).map((entry, index) => {
    const text = index < MAX_FILES && room > 0 ? textAt(join(top, entry.slice(3))) : null;
    const lines = text === null ? null : linesOf(text).map(markerOf);
    room -= lines?.length ?? 0;
    return [entry.slice(3), lines];
  });
  const start: Start = { v: 1, top, log: reflogLength(repository), dirty: Object.fromEntries(dirty) };
  replaceFile(join(folder, "start.json"), JSON.stringify(start));
}

function baseOf(repository: Repository, start: Start | undefined, since: number): string | undefined {
  const moves = movesSince(repository, start?.log ?? 0).filter(({ time }) => start || time >= since);
  return restingPoint(moves, git(repository.top, ["rev-parse", "-q", "--verify", "HEAD"])?.trim());
}

function changesIn(top: string, touched: Map<string, number>, start: Start | undefined, since: number): FileDiff[] {
  const repository = findRepository(top);
  if (!repository) return [];
  const base = baseOf(repository, start, since);
  const noteFor = (path: string): number =>
    Math.max(touched.get(path) ?? -1, path.length > top.length ? noteFor(dirname(path)) : -1);
  const dirty = new Map(Object.entries(start?.dirty ?? {}));
  const unknown = [...dirty.keys()].filter((name) => name.endsWith("/"));
  const names = [
    ...base ? listed(top, "diff", "--name-only", "-z", "--no-renames", "--ignore-submodules", base, "--") : [],
    ...listed(top, "ls-files", "-z", "--others", "--exclude-standard", ...base ? [] : ["--cached"]),
  ].filter((name) =>
    noteFor(join(top, name)) >= 0 && dirty.get(name) !== null && !unknown.some((folder) => name.startsWith(folder))
  );
  const chosen = [...new Set(names)].slice(0, MAX_FILES).map((name) => ({ name, after: textAt(join(top, name)) }))
    .filter(({ after }) => after !== null);
  const committed = base ? committedFiles(top, chosen.map(({ name }) => name), base) : undefined;
  return chosen.flatMap(({ name, after }) => {
    const bytes = committed?.get(name);
    if (bytes && (bytes.length > MAX_FILE_BYTES || bytes.includes(0))) return [];
    const path = join(top, name);
    const change = fileDiffOf(path, name, bytes?.toString().replace(/^\ufeff/, ""), after ?? undefined, noteFor(path));
    const atStart = dirty.get(name);
    if (!atStart) return [change];
    const now = linesOf(change.after);
    const had = new Set(atStart);
    const added = without(now, atStart, markerOf);
    const removed = change.removed.filter((line) => had.has(markerOf(line)));
    return added.length || now.length < atStart.length
      ? [{ ...change, before: change.before ?? "", added, removed }]
      : [];
  });
}

export function sessionChanges(call: Call): FileDiff[] {
  const { repository, state } = call.project;
  if (!repository) return [];
  const notes = notesOf(call);
  const stored: Start | undefined = JSON.parse(peek(join(state, workFolder(call), "start.json"), 2 ** 24) ?? "null");
  const touched = new Map(notes.flatMap(({ edits = [] }, index) => edits.map((path) => [path, index] as const)));
  for (const [path, index] of [...touched]) {
    touched.set(realPath(path), Math.max(index, touched.get(realPath(path)) ?? 0));
  }
  return workTrees(repository).flatMap((top) => {
    const real = realPath(top);
    if (![...touched.keys()].some((path) => isInside(path, real))) return [];
    return changesIn(real, touched, stored?.v === 1 && stored.top === top ? stored : undefined, notes[0].at);
  });
}

/** The work tree's root. */
export const topOf = ({ path, name }: FileDiff): string => path.slice(0, -name.length - 1);

/** The lines of the files that `pathspecs` choose which hold one of the words. */
export function mentions(top: string, words: string[], pathspecs: string[]): { file: string; line: string }[] {
  if (words.length === 0) return [];
  const args = ["grep", "-I", "-F", "-z", "--no-color", "--no-line-number", "--no-column", "--untracked", "-f", "-"];
  return (git(top, [...args, "--", ...pathspecs], `${words.join("\n")}\n`) ?? "").split("\n").filter(Boolean)
    .map((hit) => hit.split("\0")).map(([file, line = ""]) => ({ file, line }));
}
