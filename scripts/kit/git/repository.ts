/**
 * Where a repository is, and its refs. Git's pointer files are read directly, which is cheap enough for every call.
 * For settings and reftables git is asked, and its answer is kept.
 *
 * ```ts
 * currentBranch(findRepository(cwd)!); // "main"
 * ```
 */
import { Buffer } from "node:buffer";
import process from "node:process";
import { entriesOf, exists, filesBelow, isFolder, peek, readBytes } from "../fs/files.ts";
import { type Environment, findUp } from "../fs/real_path.ts";
import { basename, dirname, join, resolve } from "../util/path.ts";
import { remembered } from "./answers.ts";
import { gitSettings } from "./config.ts";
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

/** The value that git would use. */
export function configValue(
  repository: Repository,
  section: string,
  key: string,
  env: Environment = process.env,
): string | undefined {
  return gitSettings(repository, env, `${section}.${key}`).at(-1);
}

/** Undefined where there is none: a bare repository's work trees, say. */
export function mainCheckout(repository: Repository): string | undefined {
  const { top, gitDir, commonDir } = repository;
  if (gitDir === commonDir) return top;
  // Git too takes this one key from the repository's own file, before it reads any settings.
  const ordinary = basename(commonDir) === ".git" &&
    !/^\s*bare\s*=\s*true/im.test(peek(join(commonDir, "config")) ?? "");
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

const hasReftable = ({ commonDir }: Repository): boolean => exists(`${commonDir}/reftable/tables.list`);

/** The lines of git's answer about refs. Every change to a ref replaces a list of tables. */
function fromReftable({ top, gitDir, commonDir }: Repository, ...args: string[]): string[] {
  return remembered({
    name: JSON.stringify([gitDir, ...args]),
    files: [commonDir, gitDir].map((folder) => `${folder}/reftable/tables.list`),
    ask() {
      const value = git(top, args)?.split("\n").filter(Boolean);
      return value && { value };
    },
  }) ?? [];
}

/** Undefined on a detached HEAD. */
export function currentBranch(repository: Repository): string | undefined {
  const branch = peek(join(repository.gitDir, "HEAD"))?.match(/^ref: refs\/heads\/(.+?)\r?$/m)?.[1];
  if (branch !== ".invalid") return branch;
  // A reftable repository keeps this placeholder in HEAD, and only git can read the real one.
  return fromReftable(repository, "branch", "--show-current")[0];
}

/** Full names of the refs below `prefix`, such as `refs/heads/`. */
export function refsBelow(repository: Repository, prefix: string): string[] {
  const { commonDir } = repository;
  if (hasReftable(repository)) return fromReftable(repository, "for-each-ref", "--format=%(refname)", prefix);
  const packed = peek(join(commonDir, "packed-refs"), 2 ** 25)?.match(/ refs\/\S+/g)?.map((ref) => ref.slice(1)) ?? [];
  const loose = filesBelow(join(commonDir, prefix)).map((name) => prefix + name);
  return [...new Set([...loose, ...packed.filter((ref) => ref.startsWith(prefix))])];
}

/** HEAD's reflog in the form of git's own file, oldest line first. A reftable has no such file, so there git is started. */
export function headReflog(repository: Repository): Buffer {
  if (!hasReftable(repository)) return readBytes(join(repository.gitDir, "logs/HEAD")) ?? Buffer.alloc(0);
  const log = git(repository.top, [
    "log",
    "-g",
    "--no-show-signature",
    "--date=raw",
    "--format=%H %gd %gs",
    "HEAD",
    "--",
  ]);
  const moves = [...(log ?? "").matchAll(/^(\w+) HEAD@\{(.*?)\} (.*)$/gm)].reverse();
  const lines = moves.map(([, to, time, what], at) =>
    `${moves[at - 1]?.[1] ?? "0".repeat(to.length)} ${to} <> ${time}\t${what}\n`
  );
  return Buffer.from(lines.join(""));
}
