/**
 * What git's own files say about a repository. It reads them directly, which is cheap enough for every call.
 *
 * ```ts
 * currentBranch(findRepository(cwd)!); // "main"
 * ```
 */
import { entriesOf, exists, filesBelow, isFolder, peek } from "../fs/files.ts";
import { findUp } from "../fs/real_path.ts";
import { basename, dirname, join, resolve } from "../util/path.ts";
import { git } from "./process.ts";

export interface Repository {
  /** The top of this work tree. */
  top: string;
  /** This work tree's own git folder. */
  gitDir: string;
  /** The git folder that all work trees share. */
  commonDir: string;
}

function repositoryAt(top: string): Repository | undefined {
  const dotGit = join(top, ".git");
  if (isFolder(dotGit)) return { top, gitDir: dotGit, commonDir: dotGit };
  const pointer = peek(dotGit)?.match(/^gitdir: (.+?)\r?$/m)?.[1];
  if (!pointer) return undefined;
  const gitDir = resolve(top, pointer);
  return { top, gitDir, commonDir: resolve(gitDir, peek(join(gitDir, "commondir"))?.trim() ?? ".") };
}

export function findRepository(start: string): Repository | undefined {
  const top = findUp(start, (folder) => exists(`${folder}/.git`));
  return top === undefined ? undefined : repositoryAt(top);
}

/** One value of the repository's own config file; the last one wins, as in git. */
export function configValue({ commonDir }: Repository, section: string, key: string): string | undefined {
  let current = "", found: string | undefined;
  const text = peek(join(commonDir, "config")) ?? "";
  if (!text.toLowerCase().includes(key.toLowerCase())) return undefined;
  for (const line of text.split("\n")) {
    const header = /^\s*\[([^\s\]]+)(?:\s+"(.*)")?\]/.exec(line);
    if (header) current = header[1].toLowerCase() + (header[2] === undefined ? "" : `.${header[2]}`);
    const entry = current === section ? /^\s*([\w-]+)\s*=\s*(?:"(.*)"|([^#;]*))/.exec(line) : null;
    if (entry?.[1].toLowerCase() === key.toLowerCase()) found = entry[2] ?? entry[3].trim();
  }
  return found;
}

/** Undefined where there is none: a bare repository's work trees, say. */
export function mainCheckout(repository: Repository): string | undefined {
  const { top, gitDir, commonDir } = repository;
  if (gitDir === commonDir) return top;
  const ordinary = basename(commonDir) === ".git" && configValue(repository, "core", "bare") !== "true";
  return ordinary ? dirname(commonDir) : undefined;
}

/** The top of every work tree, this one first. */
export function workTrees(repository: Repository): string[] {
  const folder = join(repository.commonDir, "worktrees");
  const linked = (exists(folder) ? entriesOf(folder) : []).map(({ name }) => {
    const pointer = peek(join(folder, name, "gitdir"))?.trim();
    return pointer && dirname(resolve(folder, name, pointer));
  });
  return [...new Set([repository.top, mainCheckout(repository), ...linked])].filter((top): top is string => !!top);
}

/** Undefined on a detached HEAD. */
export function currentBranch(repository: Repository): string | undefined {
  const branch = peek(join(repository.gitDir, "HEAD"))?.match(/^ref: refs\/heads\/(.+?)\r?$/m)?.[1];
  if (branch !== ".invalid") return branch;
  // A reftable repository keeps this placeholder in HEAD, and only git can read the real one.
  return git(repository.top, ["branch", "--show-current"])?.trim() || undefined;
}

/** Full names of the refs below `prefix`, such as `refs/heads/`. */
export function refsBelow({ commonDir }: Repository, prefix: string): string[] {
  const packed = peek(join(commonDir, "packed-refs"), 2 ** 25)?.match(/ refs\/\S+/g)?.map((ref) => ref.slice(1)) ?? [];
  const loose = filesBelow(join(commonDir, prefix)).map((name) => prefix + name);
  return [...new Set([...loose, ...packed.filter((ref) => ref.startsWith(prefix))])];
}
