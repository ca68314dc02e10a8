/** A run's worktrees and snapshots. None of this touches the user's index, branches or files. */
import type { Buffer } from "node:buffer";
import { accessSync, constants, mkdirSync, rmdirSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { createExclusive, entriesOf, exists, peek, removeFile } from "#kit/fs/files.ts";
import { type Environment, isInside, realPath } from "#kit/fs/real_path.ts";
import { runGit } from "#kit/git/process.ts";
import { withoutStrays } from "#kit/git/temp_tree.ts";
import { Refusal } from "#kit/util/errors.ts";
import { sha256 } from "#kit/util/hash.ts";
import { basename, dirname, join, resolve } from "#kit/util/path.ts";
import { excerpt } from "#kit/util/quote.ts";
import type { Run } from "./state.ts";

/** A large checkout, or a project's own commit hooks, may take minutes. */
const TIMEOUT_MS = 600_000;
const MAX_OUTPUT_BYTES = 2 ** 29;
/** Snapshots name nobody, and need no identity to be set up. */
const ANONYMOUS = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [[`GIT_${role}_NAME`, "arbeitsplan"], [`GIT_${role}_EMAIL`, "none"]]),
);

/** Git's output. A failure throws with git's own words. */
export function gitOutput(cwd: string, args: string[], env?: Environment, input?: string | Buffer): Buffer {
  const ran = runGit(cwd, args, { env, input, timeoutMs: TIMEOUT_MS, maxBytes: MAX_OUTPUT_BYTES });
  if (ran.status === 0) return ran.stdout;
  const said = ran.error?.message ?? `${ran.stderr}${ran.stdout}`.trim();
  throw new Refusal(
    `git ${args.find((word) => /^[a-z-]+$/.test(word) && word[0] !== "-")} failed: ${excerpt(said, 2000)}`,
  );
}

export const git = (...given: Parameters<typeof gitOutput>): string =>
  gitOutput(...given).toString().replace(/\n$/, "");

/** Outside the repository, where no test runner, linter or watcher of the project finds it. */
export function workFolderFor(top: string, runId: string, env: Environment): string {
  if (env.ARBEITSPLAN_WORKTREES) return join(realPath(resolve(top, env.ARBEITSPLAN_WORKTREES)), runId);
  try {
    accessSync(dirname(top), constants.W_OK);
    return join(`${top}.arbeitsplan`, runId);
  } catch {
    return join(realPath(tmpdir()), `${basename(top)}-${sha256(top).slice(0, 8)}.arbeitsplan`, runId);
  }
}

/** Node looks for packages in the folders above, so one link serves all worktrees and is in none of them. */
export function prepareWorkFolder({ root, workFolder }: Run): void {
  mkdirSync(workFolder, { recursive: true, mode: 0o700 });
  createExclusive(join(workFolder, ".gitignore"), "*\n");
  // A workspace's packages link back into the shared tree, whose code would then be checked instead.
  const hasWorkspaces = exists(join(root, "pnpm-workspace.yaml")) ||
    /"workspaces"\s*:/.test(peek(join(root, "package.json")) ?? "");
  const [packages, link] = [root, workFolder].map((folder) => join(folder, "node_modules"));
  if (exists(packages) && !hasWorkspaces && !exists(link)) symlinkSync(packages, link);
}

/** Removes the worktrees in `folder` and the folder. Git's list may hold others that are only out of reach: they stay. */
export function removeWorktrees(root: string, folder: string): void {
  const listed = git(root, ["worktree", "list", "--porcelain"]).match(/(?<=^worktree ).*/gm) ?? [];
  rmSync(folder, { recursive: true, force: true });
  for (const path of listed.filter((each) => isInside(each, folder))) {
    git(root, ["worktree", "remove", "-f", "-f", path]);
  }
}

export function removeWorkFolder(root: string, workFolder: string): void {
  removeWorktrees(root, workFolder);
  const holder = dirname(workFolder);
  if (holder.endsWith(".arbeitsplan") && exists(holder) && entriesOf(holder).length === 0) rmdirSync(holder);
}

/** Returns the project's root in the new worktree. */
export function addWorktree(run: Run, name: string, commit: string): string {
  const folder = join(run.workFolder, name);
  removeWorktrees(run.root, folder);
  git(run.root, ["worktree", "add", "-q", "--detach", folder, commit]);
  const project = resolve(folder, run.prefix);
  mkdirSync(project, { recursive: true });
  return project;
}

export async function inCheckout<T>(run: Run, commit: string, work: (folder: string) => T | Promise<T>): Promise<T> {
  try {
    return await work(addWorktree(run, "_checkout", commit));
  } finally {
    removeWorktrees(run.root, join(run.workFolder, "_checkout"));
  }
}

/** A commit on `parent` of what `stage` does to an index of its own; `parent` itself if that is nothing. */
export function commitOn(run: Run, cwd: string, parent: string, stage: (env: Environment) => void): string {
  const env = { ...ANONYMOUS, GIT_INDEX_FILE: join(run.workFolder, "_index") };
  removeFile(`${env.GIT_INDEX_FILE}.lock`);
  git(cwd, ["read-tree", parent], env);
  stage(env);
  const tree = git(cwd, ["write-tree"], env);
  return tree === treeOf(run, parent) ? parent : git(cwd, ["commit-tree", "-p", parent, "-m", "Candidate", tree], env);
}

/** All that a worktree holds, committed or not, but for what git ignores. */
export function snapshot(run: Run, folder: string): string {
  return commitOn(
    run,
    folder,
    run.from,
    (env) => git(folder, ["add", "-A", "--", ":/", ...withoutStrays(folder)], env),
  );
}

export const treeOf = ({ root }: Run, commit: string): string => git(root, ["rev-parse", `${commit}^{tree}`]);

/** From the repository's top. A renamed file counts under both names. */
export const changedFiles = ({ root }: Run, from: string, to: string): string[] =>
  git(root, ["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to]).split("\0").filter(Boolean);

export const patchOf = ({ root, start }: Run, commit: string): Buffer =>
  gitOutput(root, ["diff-tree", "-p", "--binary", start, commit]);

/** The change from `start` to `commit`, made on `head`; or the files that both have changed, each in its own way. */
export function replayed(run: Run, commit: string, head: string, leftOut: string[] = []): string | string[] {
  if (head === run.start && !leftOut.length) return commit;
  const [theirs, differing] = [changedFiles(run, run.start, head), changedFiles(run, head, commit)].map((files) =>
    new Set(files)
  );
  const ours = changedFiles(run, run.start, commit).filter((file) => differing.has(file) && !leftOut.includes(file));
  const both = ours.filter((file) => theirs.has(file));
  if (both.length) return both;
  const top = git(run.root, ["rev-parse", "--show-toplevel"]);
  const take = ["--literal-pathspecs", "reset", "-q", commit, "--pathspec-from-file=-", "--pathspec-file-nul"];
  return ours.length ? commitOn(run, top, head, (index) => git(top, take, index, ours.join("\0"))) : head;
}
