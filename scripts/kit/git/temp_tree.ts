/**
 * Git trees for content that is not committed. They live in a temporary folder until the process ends, so the
 * repository is never changed.
 *
 * ```ts
 * const { tree, env } = workTreeId(root);
 * git(root, ["ls-tree", "--name-only", tree, "a.txt"], undefined, env); // "a.txt\n"
 * ```
 */
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import process from "node:process";
import { statOf } from "../fs/files.ts";
import { realPath } from "../fs/real_path.ts";
import { Refusal } from "../util/errors.ts";
import { once } from "../util/lazy.ts";
import { join } from "../util/path.ts";
import { git, type GitEnv } from "./process.ts";
import { findRepository, workTrees } from "./repository.ts";

const scratchRoot = once(() => {
  const folder = mkdtempSync(join(tmpdir(), "riegel-git-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
});

/** An empty folder that lasts until the process ends. */
export const tempFolder = (): string => mkdtempSync(join(scratchRoot(), "t-"));

/** The variables with which git works on a copy of the index, and keeps new objects apart. */
export function scratchGit(top: string): GitEnv {
  const repository = findRepository(top);
  if (!repository) throw new Refusal(`${top} is not in a git repository`);
  const folder = tempFolder();
  const [index, copy] = [join(repository.gitDir, "index"), join(folder, "index")];
  const stat = statOf(index);
  if (stat) {
    copyFileSync(index, copy);
    // By the index's own time git knows which files may have changed within the same second.
    utimesSync(copy, stat.atime, stat.mtime);
  }
  mkdirSync(join(folder, "objects"));
  return {
    GIT_INDEX_FILE: copy,
    GIT_OBJECT_DIRECTORY: join(folder, "objects"),
    // Quoted, as a colon in the path would split it.
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(repository.commonDir, "objects")),
  };
}

/**
 * Pathspecs that leave out what lies in a work tree and is no content of the project's: the repository's other work
 * trees, and what a sandbox mounts over the names that it protects. From inside those are devices, on which
 * `git add -A` fails, and from outside they are empty files that nobody may write.
 */
export function withoutStrays(top: string): string[] {
  const repository = findRepository(top);
  const others = repository ? workTrees(repository).slice(1).map((tree) => realPath(tree)) : [];
  const listed = (which: string): string[] =>
    git(top, ["ls-files", "-z", which, "--exclude-standard"])?.split("\0").filter(Boolean) ?? [];
  const isStray = (path: string, isNew: boolean): boolean => {
    const stat = statOf(join(top, path), false);
    if (!stat || stat.isSymbolicLink()) return false;
    if (stat.isDirectory()) return others.includes(realPath(join(top, path)));
    return !stat.isFile() || (isNew && stat.size === 0 && (stat.mode & 0o222) === 0);
  };
  return [
    ...listed("--others").filter((path) => isStray(path, true)),
    ...listed("--modified").filter((path) => isStray(path, false)),
  ].map((path) => `:(top,exclude,literal)${path.replace(/\/$/, "")}`);
}

/** What `git add -A && git commit` would commit, without the strays. */
export function workTreeId(top: string): { tree: string; env: GitEnv } {
  const env = scratchGit(top);
  const run = (...args: string[]): string | undefined =>
    git(top, ["-c", "core.splitIndex=false", "-c", "core.safecrlf=false", ...args], undefined, env);
  const tree = run("add", "-A", "--", ...withoutStrays(top)) === undefined ? undefined : run("write-tree")?.trim();
  if (!tree) throw new Refusal(`git could not read the work tree of ${top}; \`git add -An\` shows why`);
  return { tree, env };
}

/** The variables with which git takes any folder for the work tree of an empty repository. */
export function scratchRepository(folder: string): GitEnv {
  const repository = mkdtempSync(join(scratchRoot(), "r-"));
  git(repository, ["init", "-q", "--template="]);
  return { GIT_DIR: join(repository, ".git"), GIT_WORK_TREE: folder };
}
