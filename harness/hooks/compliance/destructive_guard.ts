/**
 * Refuses to discard uncommitted work or history, to delete trees outside the project and the temp folders, and to
 * wipe disks. Where the loss is routine it asks, and only if something would be lost. A path whose beginning cannot be
 * known passes.
 */
import { type Access, describeRun, isKnown, MKTEMP, type Shell } from "#kit/activity.ts";
import { statOf } from "#kit/fs/files.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { type GitCall, gitCalls } from "#kit/git.ts";
import { ask, type Call, compliance, firstOf, runIfMain, type Verdict } from "#kit/hook.ts";
import type { Place } from "#kit/shell/model.ts";
import { resolve } from "#kit/util/path.ts";
import { empties, isThrowaway, overwrites } from "../../lib/losses/changes.ts";
import { FILE_RULES, judgeChange } from "../../lib/losses/files.ts";
import { GIT_HISTORY_RULES } from "../../lib/losses/git_history.ts";
import { GIT_WORK_RULES } from "../../lib/losses/git_work.ts";
import { zoneOf } from "../../lib/losses/places.ts";
import { isLiveEnvFile } from "../../lib/secrets/env_files.ts";

const GIT_RULES = [...GIT_WORK_RULES, ...GIT_HISTORY_RULES];

/** A repository or a work tree that the command has just made for itself holds nobody's work. */
function isOwnMaking({ cwd, verb }: GitCall, calls: GitCall[]): boolean {
  // A work tree shares its branches and stashes with the others.
  const isLocal = /^(?:clean|restore|rm)$/.test(verb);
  const made = ({ verb, operands, cwd: from }: GitCall): boolean =>
    (verb === "clone" || verb === "init" || (verb === "worktree" && operands[0] === "add" && isLocal)) &&
    resolve(from, operands[verb === "init" ? 0 : 1] ?? ".") === cwd;
  return cwd.includes(MKTEMP) || (isKnown(cwd) && !statOf(cwd) && calls.some(made));
}

/** In another `place`, git cannot be asked what is at stake. */
async function judgeGit(shell: Shell, call: Call, place?: Place): Promise<Verdict[]> {
  const calls = gitCalls(shell);
  const verdicts: Verdict[] = [];
  for (const git of calls.filter((each) => each.verb === "push" || !isOwnMaking(each, calls))) {
    const objections: Verdict[] = [];
    for (const rule of GIT_RULES.filter((each) => each.verbs.includes(git.verb) && each.applies(git, calls))) {
      const stake = place || rule.answer !== ask
        ? ""
        : (await import("../../lib/losses/git_stakes.ts")).stakeOfRule(rule.id, git, calls, call);
      const subject = describeRun(git.run) + (place ? ` on ${call.show(place.name)}` : "");
      if (stake !== undefined) objections.push(rule.answer(`${subject} ${rule.what}${stake}`, rule.instead, rule));
    }
    if (objections.length) verdicts.push(firstOf(objections)!);
  }
  return verdicts;
}

/** Git has its own rules, and `../wt` is as much the project as `.` is. */
function mayTakeWork(access: Access, call: Call): boolean {
  const { kind, path, by, moved, keepsLink } = access;
  if (kind === "delete" ? moved || by === "git" : !empties(access) && !(overwrites(access) && isLiveEnvFile(path))) {
    return false;
  }
  if (!isKnown(path) || !statOf(path, false)) return false;
  const real = realPath(path, !keepsLink);
  const { kind: zone, folder } = zoneOf(real, call);
  return zone === "project" && (!!access.pick || !isThrowaway(real.slice(folder.length)));
}

/** `git ls-files -o | xargs rm` deletes what is uncommitted, although no path in it is known. A filter may spare anything. */
function listedByGit({ shell, changes }: Call): Access[] {
  const deletion = changes.find(({ kind, path }) => kind === "delete" && !isKnown(path));
  if (!deletion || shell.runs.some(({ program }) => /^(?:e?grep|rg|sed|head|tail)$/.test(program))) return [];
  return gitCalls(shell).filter(({ verb, has, run }) =>
    run.isCaptured &&
    (verb === "status" || (verb === "ls-files" && has("-o", "--others", "-m", "--modified") && !has("-i", "--ignored")))
  ).flatMap(({ operands, cwd }) => (operands.length ? operands : ["."]).map((path) => resolve(cwd, path)))
    .filter((path) => isKnown(path) && statOf(path))
    .map((path) => ({ ...deletion, path, tree: false, pick: () => true }));
}

async function judgeFiles(call: Call): Promise<Verdict[]> {
  const outright = call.changes.map((access) => call.kind === "shell" ? judgeChange(access, call) : []);
  const open = call.changes.filter((access, at) => outright[at].length === 0 && mayTakeWork(access, call));
  open.push(...listedByGit(call));
  const pipesGit =
    call.shell.runs.some(({ program, isCaptured, args }) =>
      program === "git" && isCaptured && args.some((arg) => /^(?:diff|show|cat-file|archive)$/.test(arg))
    ) && call.shell.runs.some(({ program, args }) =>
      /^(?:patch|tar|tee)$/.test(program) || args.includes("apply") || args.join().includes(":")
    );
  return [
    ...outright.flat(),
    ...open.length ? (await import("../../lib/losses/deletions.ts")).judgeDeletions(open, call) : [],
    ...pipesGit ? (await import("../../lib/losses/twins.ts")).judgeTwins(call) : [],
  ];
}

export const hook = compliance({
  purpose: "Refuses to discard uncommitted work or history, to delete trees outside the project, and to wipe disks.",
  rules: [...GIT_RULES, ...FILE_RULES],
  on: { PreToolUse: ["shell", "write"] },
  async judge(call) {
    const verdicts = [...await judgeGit(call.shell, call), ...await judgeFiles(call)];
    for (const inner of call.shell.inner?.filter(({ place }) => place.kind !== "script") ?? []) {
      if (inner.place.kind !== "new container") verdicts.push(...await judgeGit(inner, call, inner.place));
      if (!inner.accesses.some(({ kind }) => kind === "delete")) continue;
      verdicts.push(...(await import("../../lib/losses/elsewhere.ts")).judgeElsewhere(inner, call));
    }
    return verdicts;
  },
});

runIfMain(import.meta, hook);
