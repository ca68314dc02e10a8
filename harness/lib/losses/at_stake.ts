/** Asks git what is uncommitted at some paths, which is what would be lost there. */
import { exists, statOf } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { git } from "#kit/git/process.ts";
import { findRepository } from "#kit/git/repository.ts";
import type { Call } from "#kit/hook.ts";
import { dirname, join } from "#kit/util/path.ts";

const MAX_NAMED = 5;
const MAX_PATHSPECS = 200;

export interface Uncommitted {
  path: string;
  /** The two letters of `git status --porcelain`. */
  status: string;
}

/** Git's state cannot be read. */
export class Unanswered extends Error {}

export function lines(cwd: string, args: string[], separator = "\n"): string[] {
  let output: string | undefined;
  try {
    output = git(cwd, args);
  } catch {
    // A git that is missing or too slow has told us as little as one that refuses.
  }
  if (output === undefined) throw new Unanswered();
  return output.split(separator).filter(Boolean);
}

/** Files that are already deleted are left out. Without `pathspecs`, it covers the whole work tree. */
export function uncommitted(cwd: string, pathspecs: string[] = [], ...options: string[]): Uncommitted[] {
  const top = findRepository(cwd)?.top;
  if (!top) throw new Unanswered();
  const args = ["status", "--porcelain", "-z", "--no-renames", "-uall", ...options, "--", ...pathspecs];
  return lines(cwd, args, "\0").map((line) => ({
    status: line.slice(0, 2),
    path: join(top, line.slice(3)).replace(/\/$/, ""),
  }))
    .filter(({ status }) => status !== " D" && status !== "D ");
}

/** All that is uncommitted at these paths of one work tree, ignored files too. */
export function uncommittedAt(top: string, paths: string[]): Uncommitted[] {
  const pathspecs = paths.length > MAX_PATHSPECS || paths.includes(top)
    ? []
    : paths.map((path) => `:(literal)${path.slice(top.length + 1)}`);
  return uncommitted(top, pathspecs, "--ignored=matching").flatMap((entry) => {
    // For a path inside an ignored folder, git names that folder.
    const inside = paths.filter((path) => path !== entry.path && isInside(path, entry.path));
    return inside.length ? inside.map((path) => ({ ...entry, path })) : entry;
  });
}

export const isWorkTree = (path: string): boolean => !!statOf(path, false)?.isDirectory() && exists(`${path}/.git`);

/** Git can bring this very content back. */
export function isCommitted(path: string): boolean {
  const top = findRepository(dirname(path))?.top;
  try {
    return !!top && !path.includes("/.git/") && uncommittedAt(top, [path]).length === 0;
  } catch {
    return false;
  }
}

export function listed(things: string[]): string {
  const more = things.length > MAX_NAMED ? ` and ${things.length - MAX_NAMED} more` : "";
  return things.slice(0, MAX_NAMED).join(", ") + more;
}

export const namesOf = (entries: Uncommitted[], call: Call): string[] => entries.map(({ path }) => call.show(path));

/** The end of a reason: what would go, or that git cannot say. Undefined where nothing would. */
export function stakeOf(find: () => string[]): string | undefined {
  try {
    const things = find();
    return things.length ? `: ${listed(things)}` : undefined;
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    return ", and git cannot say what that would take";
  }
}
