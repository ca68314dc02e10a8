/**
 * The git commands in a shell call, taken apart for guards.
 *
 * ```ts
 * gitCalls(shell).find((call) => call.verb === "push" && call.has("--force"));
 * ```
 */
import { statOf } from "./fs/files.ts";
import { configValue, currentBranch, findRepository, refsBelow, type Repository } from "./git/repository.ts";
import { matcher } from "./globs/shell_patterns.ts";
import { isKnown, type Shell, UNKNOWN } from "./shell/model.ts";
import { type GitCall, gitCallOf, restoredPaths } from "./shell/programs/git_call.ts";

export { type GitCall, gitCallOf, restoredPaths };

/** Every git command that does something: dry runs and requests for help are left out. */
export function gitCalls(shell: Shell): GitCall[] {
  return shell.runs.flatMap((run) => gitCallOf(run) ?? []).filter((call) => !call.dryRun);
}

/** The existing repository that a call works in. */
export function repositoryOf({ cwd }: GitCall): Repository | undefined {
  return isKnown(cwd) && statOf(cwd) ? findRepository(cwd) : undefined;
}

/** The revision that a `checkout` or `switch` moves to, if it does. */
export function switchTarget(call: GitCall): string | undefined {
  const switches = call.verb === "switch" || (call.verb === "checkout" && restoredPaths(call).paths.length === 0);
  return switches ? call.operands[0]?.replace(/^-$/, "@{-1}") : undefined;
}

/** The branch that is checked out when `call` runs, given the calls before it in the same command. */
export function branchAt(call: GitCall, calls: GitCall[], start?: string): string {
  const repository = repositoryOf(call);
  let branch = start ?? (repository && currentBranch(repository)) ?? UNKNOWN;
  for (const earlier of calls.slice(0, calls.indexOf(call))) {
    if (!["checkout", "switch", "branch"].includes(earlier.verb)) continue;
    if (earlier.cwd !== call.cwd && repositoryOf(earlier)?.top !== repository?.top) continue;
    const renamed = earlier.has("-m", "-M") && earlier.operands.length === 1 ? earlier.operands[0] : undefined;
    const created = earlier.value("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan");
    const next = earlier.verb === "branch" ? renamed : created ?? switchTarget(earlier);
    branch = earlier.has("--detach") ? UNKNOWN : next ?? branch;
  }
  return branch;
}

export interface PushedRef {
  remote: string;
  /** What is sent; "" for a deletion. */
  source: string;
  /** The branch or tag on the remote, without `refs/heads/`. */
  name: string;
  force: "no" | "lease" | "yes";
}

function localBranches(repository: Repository | undefined): string[] {
  return (repository ? refsBelow(repository, "refs/heads/") : []).map((ref) => ref.slice("refs/heads/".length));
}

/** What a `git push` sends where. */
export function pushedRefs(call: GitCall, calls: GitCall[], start?: string): PushedRef[] {
  const [remote = "origin", ...given] = call.operands;
  const repository = repositoryOf(call);
  const branch = branchAt(call, calls, start);
  const lease = call.abbreviates("--force-with-lease", 9);
  const forced = call.has("-f", "--force", "--mirror");
  const follows = repository && /^(?:upstream|tracking)$/.test(configValue(repository, "push", "default") ?? "");
  const upstream = (follows && configValue(repository, `branch.${branch}`, "merge")) || branch;
  const implied = call.has("--all", "--branches", "--mirror") ? ["*"] : call.has("--tags") ? [] : [`HEAD:${upstream}`];
  return (given.length ? given : implied).flatMap((refspec): PushedRef[] => {
    const force = forced || refspec[0] === "+" ? "yes" : lease ? "lease" : "no";
    const [source, target = source] = refspec.replace(/^\+/, "").split(":");
    const name = target === "HEAD" || target === "@" ? branch : target.replace(/^(?:refs\/)?heads\//, "");
    const deletes = call.has("-d") || call.abbreviates("--delete", 4);
    if (!name.includes("*")) return [{ remote, source: deletes ? "" : source, name, force }];
    return localBranches(repository).filter(matcher(name)).map((each) => ({ remote, source: each, name: each, force }));
  });
}
