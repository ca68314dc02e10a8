/**
 * Finds the guarded project and the folder of its records.
 *
 * ```ts
 * const { root, state } = findProject(cwd);
 * ```
 */
import { mkdirSync } from "node:fs";
import { createExclusive, entriesOf, exists, peek, statOf } from "../fs/files.ts";
import { findUp } from "../fs/real_path.ts";
import { findRepository, mainCheckout, type Repository, workTrees } from "../git/repository.ts";
import { join, relative, resolve } from "../util/path.ts";
import { shellLine } from "../util/quote.ts";
import { layoutAt, SPARE_STATE, STATE } from "./layout.ts";

export interface Project {
  /** The folder that holds `harness/`. */
  root: string;
  repository: Repository | undefined;
  /** Where the records go. It may not exist yet. */
  state: string;
}

const STATE_IGNORE = "# Riegel's run-time records.\n*\n";

/** Two of three landmarks are enough, so that a damaged install is still found. */
export function isInstalledAt(root: string): boolean {
  const { hooks, launcher, manifest } = layoutAt(root);
  const dispatcher = (): boolean => exists(`${hooks}/dispatch.js`) || exists(`${hooks}/dispatch.ts`);
  return exists(launcher) ? exists(manifest) || dispatcher() : exists(manifest) && dispatcher();
}

/** Whether `folder` holds Riegel's records rather than something of the project's own. */
export function isOurState(folder: string): boolean {
  return peek(join(folder, ".gitignore"))?.startsWith("# Riegel") ?? false;
}

function stateFolder(root: string, repository: Repository | undefined): string {
  const inside = repository && repository.top !== root ? relative(repository.top, root) : "";
  const hidden = repository ? join(repository.commonDir, "riegel", inside, STATE) : join(root, SPARE_STATE);
  const main = repository ? mainCheckout(repository) : root;
  if (main === undefined || exists(hidden)) return hidden;
  const plain = join(main, inside, STATE);
  const found = !isOurState(plain) && statOf(plain, false);
  if (!found) return plain;
  // Another hook may be between making the folder and marking it; so may one that was killed there.
  const unmarked = found.isDirectory() && entriesOf(plain).every(({ name }) => name.startsWith(".riegel-"));
  return unmarked || isOurState(plain) ? plain : hidden;
}

export function projectAt(root: string): Project {
  const repository = findRepository(root);
  return { root, repository, state: stateFolder(root, repository) };
}

/**
 * `anchor` is where the session was started. It outranks `cwd`, which an agent can move into a folder with other
 * settings. Without an install, the project is the anchor, or else the repository around `cwd`.
 */
export function findProject(cwd: string, anchor?: string): Project {
  const start = anchor ? resolve(anchor) : undefined;
  const installed = (start && findUp(start, isInstalledAt)) || findUp(cwd, isInstalledAt);
  return projectAt(installed ?? start ?? findRepository(cwd)?.top ?? cwd);
}

/** The project's root in every work tree of its repository, its own first. */
export function rootsOf({ root, repository }: Project): string[] {
  if (!repository) return [root];
  const inside = relative(repository.top, root);
  return workTrees(repository).map((top) => join(top, inside));
}

/** Where a plugin's files may lie, nearest first: from each start up to the top of its work tree, then the main checkout. */
export function foldersAround({ root, repository }: Project, ...starts: (string | undefined)[]): string[] {
  const folders = new Set<string>();
  for (const start of [...starts, root]) {
    if (start) {
      findUp(resolve(start), (folder) => folders.has(folder) || (folders.add(folder), exists(`${folder}/.git`)));
    }
  }
  const main = repository && repository.gitDir !== repository.commonDir && mainCheckout(repository);
  return [...main ? folders.add(join(main, relative(repository.top, root))).add(main) : folders];
}

/** A folder of records, made on demand inside a state folder that git ignores. */
export function openState({ state }: Project, name: string): string {
  const folder = join(state, name);
  if (exists(folder)) return folder;
  if (!isOurState(state)) createExclusive(join(state, ".gitignore"), STATE_IGNORE);
  mkdirSync(folder, { recursive: true });
  return folder;
}

/** Tells this work tree's records from those of the others that share the state folder. */
export function treeKey({ root, state }: Project): string {
  if (state === `${root}/${STATE}`) return "main";
  let hash = 0;
  for (const character of relative(state, root)) hash = (Math.imul(hash, 31) + character.codePointAt(0)!) >>> 0;
  return hash.toString(36);
}

/** A shell line that runs one of Riegel's scripts from the folder `cwd`. */
export function launcherLine(root: string, cwd: string, args: string): string {
  const path = relative(cwd, layoutAt(root).launcher);
  return `${shellLine([path.includes("/") ? path : `./${path}`])} ${args}`;
}
