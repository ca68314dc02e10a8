/** What each of the git rules that ask would take in the repository as it is now. Where that is nothing, they pass. */
import { isKnown } from "#kit/activity.ts";
import { exists } from "#kit/fs/files.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { type GitCall, repositoryOf, restoredPaths } from "#kit/git.ts";
import { workTrees } from "#kit/git/repository.ts";
import type { Call } from "#kit/hook.ts";
import { resolve } from "#kit/util/path.ts";
import { isLiveEnvFile } from "../secrets/env_files.ts";
import { named } from "../packs/judge.ts";
import { lines, namesOf, stakeOf, Unanswered, uncommitted } from "./at_stake.ts";
import { BUILD_FOLDER, isThrowaway } from "./changes.ts";
import { replacedBranch } from "./git_history.ts";
import { workInTree } from "./deletions.ts";

type Stake = (git: GitCall, call: Call, earlier: GitCall[]) => string[];

/** Paths that cannot be known may be any. */
const pathspecs = (paths: string[]): string[] => paths.every(isKnown) ? paths : [];

const restored: Stake = (git, call, earlier) => {
  const { paths, source } = restoredPaths(git);
  const known = pathspecs(paths);
  const isMoved = earlier.some(({ verb, operands }) => verb === "mv" && known.includes(operands.at(-1)!));
  if (isMoved || (source && !isKnown(source))) throw new Unanswered();
  // From the index, what is staged stays. From a commit, it goes, as may an untracked file of the same name.
  const keepsStaged = !source && !git.has("-S", "--staged");
  const goes = ({ status, path }: { status: string; path: string }): boolean =>
    status === "??"
      ? !!source && known.some((each) => resolve(git.cwd, each) === path)
      : !keepsStaged || status[1] !== " ";
  return namesOf(uncommitted(git.cwd, known).filter(goes), call);
};

const cleaned: Stake = (git, call) => {
  if (!git.args.every(isKnown)) throw new Unanswered();
  const options = git.given.filter(([name]) => /^-[dxXfe]$|^--(?:force|exclude)$/.test(name))
    .flatMap(([name, value]) => value === undefined ? [name] : [name, value]);
  const files = lines(git.cwd, ["-c", "core.quotePath=false", "clean", "-n", ...options, "--", ...git.operands]);
  // The words before the path are in the user's language.
  const paths = files.map((line) => line.replace(/^Would remove /, ""));
  return paths.filter((path) =>
    isLiveEnvFile(path) || !(isThrowaway(path) || (git.has("-x", "-X") && BUILD_FOLDER.test(path)))
  )
    .map((path) => call.show(resolve(git.cwd, path)));
};

/** The commits that only these refs reach. A squashed or rebased branch has none, if merging it would change nothing. */
function commitsOnlyOn(cwd: string, refs: string[], keepers: string[] = []): string[] {
  if (!refs.every(isKnown) || !keepers.every(isKnown) || refs.length === 0) throw new Unanswered();
  const others = [...refs.map((ref) => `--exclude=${ref}`), "--glob=refs/*", ...keepers];
  return refs.flatMap((ref) => {
    const count = Number(lines(cwd, ["rev-list", "--count", ref, "--not", ...others, "--"])[0]);
    if (count === 0 || (keepers.includes("HEAD") && isAbsorbed(cwd, ref))) return [];
    return `${count} commit${count === 1 ? "" : "s"} that only ${
      named(ref.replace(/^refs\/(?:heads|remotes)\//, ""))
    } has`;
  });
}

/** Every file that the branch changes is the same in HEAD. */
function isAbsorbed(cwd: string, ref: string): boolean {
  try {
    const changed = (range: string[]): string[] =>
      lines(cwd, ["diff", "--name-only", "-z", "--no-renames", "--no-relative", ...range, "--"], "\0");
    const [own, differing] = [changed([`HEAD...${ref}`]), new Set(changed(["HEAD", ref]))];
    return own.length > 0 && !own.some((path) => differing.has(path));
  } catch {
    return false;
  }
}

/** Git refuses a name that it does not have, unless an earlier part of the command makes it or it stands for another. */
function isAbsent(ref: string, { cwd }: GitCall, earlier: GitCall[]): boolean {
  const makes = ({ verb, args }: GitCall): boolean =>
    /^(?:branch|checkout|switch|worktree|stash|update-ref)$/.test(verb) &&
    args.some((arg) => !isKnown(arg) || `/${ref}`.endsWith(`/${arg}`));
  return isKnown(ref) && /^refs\/[^@]+$/.test(ref) && !earlier.some(makes) &&
    lines(cwd, ["for-each-ref", "--ignore-case", "--count=1", ref]).length === 0;
}

const deletedBranches: Stake = (git, _call, earlier) => {
  const isMerged = (name: string): boolean =>
    earlier.some(({ verb, operands }) => verb === "merge" && operands.includes(name)) &&
    !earlier.some(({ verb, has }) => verb === "merge" && has("--abort"));
  const refs = git.operands.filter((name) => !isMerged(name)).map((name) =>
    `refs/${git.has("-r", "--remotes") ? "remotes" : "heads"}/${name}`
  ).filter((ref) => !isAbsent(ref, git, earlier));
  // After a switch in the same command, HEAD is no longer what it is now.
  const switched = earlier.findLast(({ verb }) => verb === "checkout" || verb === "switch");
  return refs.length || git.operands.length === 0 ? commitsOnlyOn(git.cwd, refs, switched ? [] : ["HEAD"]) : [];
};

const movedBranch: Stake = (git) => {
  const { name, start } = replacedBranch(git)!;
  return commitsOnlyOn(git.cwd, [`refs/heads/${name}`], [start === "HEAD" ? "HEAD^0" : start]);
};

const removedTree: Stake = (git, call, earlier) => {
  const [, typed = ""] = git.operands;
  const repository = repositoryOf(git);
  if (!repository || !isKnown(typed)) throw new Unanswered();
  const path = realPath(resolve(git.cwd, typed));
  const top = workTrees(repository).map((each) => realPath(each)).find((each) =>
    each === path || each.endsWith(`/${typed}`)
  );
  const isMoved = earlier.some(({ verb, operands }) => verb === "worktree" && operands[0] === "move");
  if (!top && (isMoved || exists(`${path}/.git`))) throw new Unanswered();
  return top && exists(top) ? workInTree(top, call) : [];
};

const STAKES: Record<string, Stake> = {
  "git-restore-files": restored,
  "git-clean-paths": cleaned,
  "git-delete-branch": deletedBranches,
  "git-replace-branch": movedBranch,
  "git-delete-ref": (git, _call, earlier) => {
    const [ref = ""] = git.operands;
    return isAbsent(ref, git, earlier) ? [] : commitsOnlyOn(git.cwd, [ref]);
  },
  "git-reset-merge": ({ cwd }, call) =>
    namesOf(uncommitted(cwd).filter(({ status }) => !" ?".includes(status[0])), call),
  "git-remove-worktree": (git, call, earlier) =>
    earlier.some(({ verb, operands }) =>
        verb === "worktree" && operands[0] === "add" && operands.includes(git.operands[1])
      )
      ? []
      : removedTree(git, call, earlier),
  "git-rm-force": ({ cwd, operands }, call) =>
    namesOf(uncommitted(cwd, pathspecs(operands)).filter(({ status }) => status !== "??"), call),
  "git-submodule-force": ({ cwd, operands }, call) => {
    const dirty = lines(cwd, [
      "status",
      "--porcelain=v2",
      "-z",
      "--ignore-submodules=none",
      "--",
      ...pathspecs(operands.slice(1)),
    ], "\0");
    const top = lines(cwd, ["rev-parse", "--show-toplevel"])[0];
    return dirty.flatMap((line) => /^1 .. S.(?:M.|.U) (?:\S+ ){5}(.*)/s.exec(line)?.[1] ?? []).map((path) =>
      call.show(`${top}/${path}`)
    );
  },
  // With no stash to name the command fails, unless an earlier part makes one.
  "git-stash-drop": ({ cwd, operands: [, which = "0"] }, _call, earlier) => {
    if (earlier.some(({ verb, operands }) => verb === "stash" && !/^(?:list|show|apply|drop)$/.test(operands[0]))) {
      return ["the changes that this command stashes"];
    }
    if (!isKnown(which)) throw new Unanswered();
    const stash = /^\d+$/.test(which) ? `stash@{${which}}` : which;
    const [title] = lines(cwd, ["log", "-1", "--no-show-signature", "--format=%s", stash, "--"]);
    return [`${named(stash)} (${named(title ?? "")})`];
  },
};

/** The end of the rule's reason; undefined where nothing would be lost. */
export function stakeOfRule(id: string, git: GitCall, calls: GitCall[], call: Call): string | undefined {
  if (!Object.hasOwn(STAKES, id)) return "";
  return stakeOf(() => {
    if (!repositoryOf(git)) throw new Unanswered();
    return STAKES[id](git, call, calls.slice(0, calls.indexOf(git)));
  });
}
