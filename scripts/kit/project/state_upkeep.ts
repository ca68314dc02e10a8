/**
 * Keeps Riegel's records apart from the project's own files. Both may want to be in `state/`.
 *
 * ```ts
 * withRecordsMoved(project).state.endsWith("/.git/riegel/state"); // true
 * ```
 */
import { cpSync, mkdirSync, renameSync, rmdirSync, rmSync } from "node:fs";
import process from "node:process";
import { entriesOf, exists, filesBelow, isFolder, peek, removeFile, replaceFile, statOf } from "../fs/files.ts";
import { git } from "../git/process.ts";
import { dirname, join } from "../util/path.ts";
import { installs } from "./installs.ts";
import {
  isOurState,
  linkState,
  ourEntries,
  type Project,
  rootsOf,
  STATE_IGNORE,
  stateInGit,
  stateLinkOf,
  treeKey,
} from "./project.ts";

/** Records that are kept for each work tree have its key at the start of their name. */
function rekey(from: Project, folder: string, to: string): void {
  for (const root of rootsOf(from)) {
    const [before, after] = [treeKey({ root, state: from.state }), treeKey({ root, state: to })];
    for (const kind of before === after ? [] : ["pristine", "settings"]) {
      for (const { name } of entriesOf(join(folder, kind))) {
        if (name !== before && !name.startsWith(`${before}-`)) continue;
        renameSync(join(folder, kind, name), join(folder, kind, after + name.slice(before.length)));
      }
    }
  }
}

function move(project: Project, to: string): void {
  const { state } = project;
  const listed = git(state, ["ls-files", "-z"]);
  if (listed === undefined) throw new Error(`git cannot say which files in ${state} are the project's`);
  const tracked = listed.split("\0").filter(Boolean);
  // In a folder that the project has too, only what looks like a record is one.
  const isRecord = (path: string): boolean =>
    !tracked.includes(path) &&
    (/\.json[lc]?$/.test(path) || !tracked.some((each) => each.split("/")[0] === path.split("/")[0]));
  const folders = ourEntries(state).filter((name) => isFolder(join(state, name)));
  const files = folders.flatMap((name) => filesBelow(join(state, name)).map((path) => `${name}/${path}`))
    .filter(isRecord);
  mkdirSync(dirname(to), { recursive: true });
  if (tracked.length === 0 && isOurState(state) && statOf(state)!.dev === statOf(dirname(to))!.dev) {
    renameSync(state, to);
    return rekey(project, to, to);
  }
  // The copy appears in one step, so that no reader sees a part of the records.
  const copy = `${to}.${process.pid}`;
  try {
    replaceFile(join(copy, ".gitignore"), STATE_IGNORE);
    for (const path of files) cpSync(join(state, path), join(copy, path), { preserveTimestamps: true });
    rekey(project, copy, to);
    renameSync(copy, to);
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
  for (const path of files) removeFile(join(state, path));
  if (isOurState(state) && !tracked.includes(".gitignore")) removeFile(join(state, ".gitignore"));
  for (const name of folders) removeEmptyFolders(join(state, name));
  if (entriesOf(state).length === 0) rmdirSync(state);
}

function removeEmptyFolders(folder: string): void {
  for (const entry of entriesOf(folder)) if (entry.isDirectory()) removeEmptyFolders(join(folder, entry.name));
  if (entriesOf(folder).length === 0) rmdirSync(folder);
}

/** The project, after records that version 0.1.0 left in the work tree have gone to git's folder. */
export function withRecordsMoved(project: Project): Project {
  const to = project.repository && stateInGit(project.root, project.repository);
  if (!to || to === project.state || installs.away) return project;
  try {
    move(project, to);
  } catch (error) {
    // Another process has been quicker.
    if (!exists(to)) throw error;
  }
  const moved = { ...project, state: to };
  linkState(moved);
  return moved;
}

/** What somebody else has saved among the records, through the link. */
export function foreignEntries({ root, repository, state }: Project): string[] {
  const link = repository && stateLinkOf(root, repository);
  if (!link || link === state) return [];
  const [ours, isLinked] = [ourEntries(state), statOf(link, false)?.isSymbolicLink()];
  return entriesOf(state).map(({ name }) => name).filter((name) =>
    !ours.includes(name) && name !== ".DS_Store" && !looksLikeRecords(join(state, name)) &&
    (isLinked || !statOf(join(link, name), false))
  );
}

/**
 * Hands back what somebody has saved through the link, where git would never see it: `state` becomes the project's own
 * folder. Otherwise it puts the link back, as `git clean` removes it. Returns the names that were handed back.
 */
export function tendStateLink(project: Project): string[] {
  const { root, repository, state } = project;
  const foreign = foreignEntries(project);
  if (foreign.length === 0) {
    if (exists(state)) linkState(project);
    return [];
  }
  const link = stateLinkOf(root, repository!)!;
  if (statOf(link, false)?.isSymbolicLink()) removeFile(link);
  mkdirSync(link, { recursive: true });
  for (const name of foreign) {
    cpSync(join(state, name), join(link, name), { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
    rmSync(join(state, name), { recursive: true });
  }
  return foreign;
}

/** Under version 0.1.0, a team's own guard could keep records in a folder that no list names. */
function looksLikeRecords(folder: string): boolean {
  const files = entriesOf(folder);
  return files.length > 0 && files.every(({ name }) => /^\{"v":\d/.test(peek(join(folder, name)) ?? ""));
}
