/** Finds a pull request's last commit by its number, in what the clone has. The gate never asks the forge. */
import { peek } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import type { Repository } from "#kit/git/repository.ts";
import { commitOf, remoteBranch } from "./change.ts";

export interface Head {
  commit: string;
  branch?: string;
}

const lines = (top: string, ...args: string[]): string[] => git(top, args)?.split("\n").filter(Boolean) ?? [];

/** Neither a forge's ref nor a detached HEAD tells the branch's name. A branch at that commit does, if there is one only. */
export function branchAt(top: string, commit: string): string | undefined {
  const namesIn = (folder: string, depth: number): string[] =>
    lines(top, "for-each-ref", `--points-at=${commit}`, `--format=%(refname:lstrip=${depth})`, folder)
      .filter((name) => !/^HEAD$|^(?:pr|pull|merge-requests)\//.test(name));
  const remote = namesIn("refs/remotes", 3);
  const names = new Set(remote.length ? remote : namesIn("refs/heads", 2));
  return names.size === 1 ? [...names][0] : undefined;
}

/** `expected` is the commit that the forge is told to insist on. Undefined when the clone does not know. */
export function headOfRequest({ top, gitDir }: Repository, number: string, expected?: string): Head | undefined {
  const found = (revision: string | undefined, branch?: string): Head | undefined => {
    const commit = revision && commitOf(top, revision);
    return commit ? { commit, branch: branch ?? branchAt(top, commit) } : undefined;
  };
  if (expected) return /^[0-9a-f]{7,64}$/.test(expected) ? found(expected) : undefined;
  if (!/^\d+$/.test(number)) return undefined;
  const forges = `refs/(?:pull|merge-requests)/${number}/head`;
  const fetched = new RegExp(`^(\\w+)\\t.*\\t'${forges}' of `, "m").exec(peek(`${gitDir}/FETCH_HEAD`) ?? "")?.[1];
  const kept = lines(top, "for-each-ref", "--format=%(refname)").find((ref) =>
    new RegExp(`^refs/(?:remotes/(?:[^/]+/)?)?(?:pr|pull|merge-requests)/${number}(?:/head)?$`).test(ref)
  );
  // `gh pr checkout` leaves the first of these for a fork's branch, and VS Code the second.
  const branch = lines(top, "config", "--get-regexp", "^branch\\.").map((line) =>
    new RegExp(`^branch\\.(\\S+)\\.(?:merge ${forges}|github-pr-owner-number \\S+#${number})$`).exec(line)?.[1]
  ).find(Boolean);
  return found(fetched ?? kept ?? (branch && (remoteBranch(top, branch)?.ref ?? `refs/heads/${branch}`)), branch);
}
