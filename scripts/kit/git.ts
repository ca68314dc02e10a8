/**
 * The git commands in a shell call, taken apart for guards.
 *
 * ```ts
 * gitCalls(shell).find((call) => call.verb === "push" && call.has("--force"));
 * ```
 */
import { statOf } from "./fs/files.ts";
import { canonicalKey, isTrue } from "./git/config.ts";
import { currentBranch, findRepository, refsBelow, type Repository } from "./git/repository.ts";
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

const shortName = (ref: string): string => ref.replace(/^(?:refs\/)?heads\//, "");

/** Where the refspec `source:target` sends a branch, if it sends it. */
function mappedBy(source: string, target: string, branch: string): string | undefined {
  const [before, after = ""] = source.split("*");
  const middle = branch.slice(before.length, branch.length - after.length);
  return matcher(source)(branch) ? target.replace("*", () => middle) : undefined;
}

function localBranches(repository: Repository | undefined): string[] {
  return (repository ? refsBelow(repository, "refs/heads/") : []).map((ref) => ref.slice("refs/heads/".length));
}

/** The branch that a `checkout`, `switch` or `branch` sets to follow a remote's, and that remote branch. */
function tracking(call: GitCall, calls: GitCall[]): { branch: string; upstream: string } | undefined {
  const { verb, operands } = call;
  const named = verb === "branch" ? call.value("-u", "--set-upstream-to") : undefined;
  const created = verb === "branch" ? operands[0] : call.value("-b", "-B", "-c", "-C", "--create", "--force-create");
  const upstream = named ?? operands[verb === "branch" ? 1 : 0];
  const repository = upstream && (named || created) && !call.has("--no-track") ? repositoryOf(call) : undefined;
  if (!repository || !refsBelow(repository, "refs/remotes/").includes(`refs/remotes/${upstream}`)) return undefined;
  const isSet = named || call.has("-t", "--track") ||
    !/^(?:false|simple|inherit)$/.test(call.settings("branch.autoSetupMerge").at(-1) ?? "");
  return isSet ? { branch: created ?? branchAt(call, calls), upstream } : undefined;
}

/** Every value of a setting when `call` runs, given the calls before it in the same command. */
export function settingsAt(call: GitCall, calls: GitCall[], key: string): string[] {
  const wanted = canonicalKey(key);
  const made = calls.slice(0, calls.indexOf(call)).filter(({ cwd }) => cwd === call.cwd).flatMap((earlier) => {
    if (earlier.verb === "config") {
      const [name = "", value] = earlier.operands.slice(earlier.operands[0] === "set" ? 1 : 0);
      return canonicalKey(name) === wanted && value !== undefined ? [value] : [];
    }
    const set = ["checkout", "switch", "branch"].includes(earlier.verb) ? tracking(earlier, calls) : undefined;
    const [remote, name] = set?.upstream.split(/\/(.*)/) ?? [];
    if (!set || !wanted.startsWith(`branch.${set.branch}.`)) return [];
    return wanted.endsWith(".remote") ? [remote] : wanted.endsWith(".merge") ? [`refs/heads/${name}`] : [];
  });
  return call.config.has(key.toLowerCase()) ? call.settings(key) : [...call.settings(key), ...made];
}

export interface PushPlan {
  remote: string;
  /** Those that are given, completed from the settings, or else those that the options and the settings imply. */
  refspecs: string[];
  /** It makes the remote's refs equal to ours. */
  mirrors: boolean;
}

/** What a `git push` means once git's settings are taken into account. `--tags` adds to it. */
export function pushPlan(call: GitCall, calls: GitCall[], start?: string): PushPlan {
  const setting = (key: string): string | undefined => settingsAt(call, calls, key).at(-1);
  const branch = branchAt(call, calls, start);
  const remote = call.operands[0] ?? call.value("--repo") ?? setting(`branch.${branch}.pushRemote`) ??
    setting("remote.pushDefault") ?? setting(`branch.${branch}.remote`) ?? "origin";
  const mirrors = call.has("--mirror") || isTrue(setting(`remote.${remote}.mirror`));
  const configured = settingsAt(call, calls, `remote.${remote}.push`);
  const mode = setting("push.default");
  const upstreamOf = (name: string): string | undefined =>
    mode === "upstream" || mode === "tracking" ? setting(`branch.${name}.merge`) : undefined;
  // A branch that is named without a target goes where the settings send it.
  const completed = (refspec: string): string => {
    if (refspec.includes(":") || call.has("-d", "--delete")) return refspec;
    const [force, name] = [refspec[0] === "+" ? "+" : "", shortName(refspec.replace(/^\+/, ""))];
    // Git compares the branch's full name, so a refspec with a short one maps nothing.
    const mapped = configured.filter((each) => /^\+?refs\//.test(each)).flatMap((each) => {
      const [source, target] = each.replace(/^\+/, "").split(":").map(shortName);
      const to = target && mappedBy(source, target, name);
      return to ? [`${each[0] === "+" ? "+" : force}${name}:${to}`] : [];
    });
    const upstream = upstreamOf(name);
    return mapped[0] ?? (upstream && shortName(upstream) !== name ? `${refspec}:${upstream}` : refspec);
  };
  const implied = (): string[] => {
    if (mirrors) return ["refs/*"];
    if (call.has("--all", "--branches")) return ["refs/heads/*"];
    if (call.has("--tags")) return [];
    if (configured.length) return configured;
    return mode === "matching" ? [":"] : [upstreamOf(branch) ? `HEAD:${upstreamOf(branch)}` : "HEAD"];
  };
  const given = call.operands.slice(1).filter((word, at, all) => word !== "tag" || at === all.length - 1);
  return { remote, mirrors, refspecs: given.length ? given.map(completed) : implied() };
}

/** What a `git push` sends where. */
export function pushedRefs(call: GitCall, calls: GitCall[], start?: string): PushedRef[] {
  const { remote, refspecs, mirrors } = pushPlan(call, calls, start);
  const repository = repositoryOf(call);
  const forced = mirrors || call.has("-f", "--force");
  return refspecs.filter((refspec) => refspec[0] !== "^").flatMap((refspec): PushedRef[] => {
    const force = forced || refspec[0] === "+" ? "yes" : call.has("--force-with-lease") ? "lease" : "no";
    const [source, target = source] = refspec.replace(/^\+/, "").replace(/^(?::|refs\/\*(?::refs\/\*)?)$/, "*").split(
      ":",
    );
    const name = target === "HEAD" || target === "@" ? branchAt(call, calls, start) : shortName(target);
    if (!name.includes("*")) return [{ remote, source: call.has("-d", "--delete") ? "" : source, name, force }];
    return localBranches(repository).flatMap((each) => {
      const to = mappedBy(shortName(source), name, each);
      return to ? [{ remote, source: each, name: to, force }] : [];
    });
  });
}
