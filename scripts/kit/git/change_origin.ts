/**
 * Asks git how files came to have their present content.
 *
 * ```ts
 * const path = join(root, "a.txt");
 * originsOf(root, [{ path, before: "absent", after: stateOf(path) }]).get(path); // "commit"
 * ```
 */
import { Buffer } from "node:buffer";
import { isInside } from "../fs/real_path.ts";
import { contentHash } from "../util/hash.ts";
import { once } from "../util/lazy.ts";
import { relative } from "../util/path.ts";
import { committedFiles, git } from "./process.ts";

/**
 * `pull`: it came from a remote. `switch`: it came with a move to commits that were here already. `commit`: it is
 * committed, and came in some other way. `conflict`: a merge has left it unmerged. A file with none of these is uncommitted.
 */
export type Origin = "pull" | "switch" | "commit" | "conflict";

/** `before` and `after` are content hashes, or `absent`. */
type FileChange = { path: string; before: string; after: string };

const MAX_MOVES = 40;

const lines = (text = ""): string[] => text.split("\n").filter(Boolean);

function isPull(subject: string, remotes: string[]): boolean {
  if (subject.startsWith("pull")) return !/^[^:]* \.(?:[ :]|$)/.test(subject);
  const from = /^(?:merge (\S+):|rebase \(start\): checkout (\S+)|reset: moving to (\S+))/.exec(subject)?.findLast(
    Boolean,
  );
  return !!from && (/^@\{u|^refs\/remotes\//.test(from) || remotes.includes(from));
}

export function originsOf(root: string, changes: FileChange[]): Map<string, Origin> {
  const inside = changes.filter(({ path }) => isInside(path, root) && !path.includes("\n"));
  const origins = new Map<string, Origin>();
  if (inside.length === 0) return origins;
  const names = inside.map(({ path }) => relative(root, path));
  const logged = lines(git(root, ["reflog", `-${MAX_MOVES}`, "--format=%H %gs", "HEAD", "--"]));
  const moves = (logged.length ? logged : ["HEAD "]).map((line) => /^(\S+) ?(.*)/.exec(line)!.slice(1));
  const versions = new Map<string, Map<string, Buffer>>();
  const stateAt = (commit: string, name: string): string => {
    if (!versions.has(commit)) versions.set(commit, committedFiles(root, names, commit));
    const bytes = versions.get(commit)!.get(name);
    return bytes ? contentHash(bytes) : "absent";
  };
  const unmerged = once(() => git(root, ["diff", "--name-only", "--relative", "--diff-filter=U", "-z"])?.split("\0"));
  const remotes = once(() => lines(git(root, ["for-each-ref", "--format=%(refname:lstrip=2)", "refs/remotes"])));
  for (const [index, { path, before, after }] of inside.entries()) {
    const state = (move: number): string => stateAt(moves[move][0], names[index]);
    const start = moves.findIndex((_, move) => state(move) === before);
    // A file that git has never had is not "committed as absent".
    if (state(0) !== after || (after === "absent" && start < 0)) {
      if (unmerged()?.includes(names[index])) origins.set(path, "conflict");
      continue;
    }
    const steps = moves.slice(0, Math.max(start, 0)).filter((_, move) => state(move) !== state(move + 1))
      .map(([, subject]) => subject);
    const isMade = steps.length === 0 || steps.some((subject) => /^(?:commit|am)\b(?! \(merge)/.test(subject));
    origins.set(path, isMade ? "commit" : steps.every((subject) => isPull(subject, remotes())) ? "pull" : "switch");
  }
  return origins;
}
