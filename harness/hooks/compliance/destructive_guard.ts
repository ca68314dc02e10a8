/**
 * Refuses to discard uncommitted work or history, to delete trees outside the project and the temp folders, and to
 * wipe disks. It asks where the loss is routine. A path whose beginning cannot be known passes.
 */
import { describeRun, isKnown, MKTEMP } from "#kit/activity.ts";
import { statOf } from "#kit/fs/files.ts";
import { type GitCall, gitCalls } from "#kit/git.ts";
import { type Call, compliance, firstOf, runIfMain, type Verdict } from "#kit/hook.ts";
import { resolve } from "#kit/util/path.ts";
import { FILE_RULES, judgeChange } from "../../lib/losses/files.ts";
import { GIT_HISTORY_RULES } from "../../lib/losses/git_history.ts";
import { GIT_WORK_RULES } from "../../lib/losses/git_work.ts";

const GIT_RULES = [...GIT_WORK_RULES, ...GIT_HISTORY_RULES];

/** A repository that the command has just made for itself holds nobody's work. */
function isOwnMaking({ cwd }: GitCall, calls: GitCall[]): boolean {
  const made = ({ verb, operands, cwd: from }: GitCall): boolean =>
    (verb === "clone" || verb === "init") && resolve(from, operands[verb === "clone" ? 1 : 0] ?? ".") === cwd;
  return cwd.includes(MKTEMP) || (isKnown(cwd) && !statOf(cwd) && calls.some(made));
}

function judgeGit({ shell }: Call): Verdict[] {
  const calls = gitCalls(shell);
  return calls.filter((call) => call.verb === "push" || !isOwnMaking(call, calls)).flatMap((call) =>
    firstOf(
      GIT_RULES.filter((rule) => rule.verbs.includes(call.verb) && rule.applies(call, calls))
        .map((rule) => rule.answer(`${describeRun(call.run)} ${rule.what}`, rule.instead, rule)),
    ) ?? []
  );
}

export const hook = compliance({
  purpose: "Refuses to discard uncommitted work or history, to delete trees outside the project, and to wipe disks.",
  rules: [...GIT_RULES, ...FILE_RULES],
  on: { PreToolUse: ["shell"] },
  judge: (call) => [...judgeGit(call), ...call.changes.flatMap((access) => judgeChange(access, call))],
});

runIfMain(import.meta, hook);
