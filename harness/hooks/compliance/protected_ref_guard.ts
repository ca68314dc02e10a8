/**
 * Refuses to force-push or delete a protected branch; under the team profile, also to commit or push to one directly.
 * A branch whose name cannot be known passes; destructive_guard still refuses a bare force.
 */
import { describeRun, isKnown, matcher } from "#kit/activity.ts";
import { branchAt, type GitCall, gitCalls, pushedRefs, repositoryOf } from "#kit/git.ts";
import { type Call, compliance, deny, firstOf, type Rule, runIfMain, type Verdict } from "#kit/hook.ts";
import { projectSettings } from "#kit/project/project_settings.ts";

const FORCE_PUSH: Rule = {
  id: "force-push",
  purpose: "Refuses to force-push a protected branch, even with a lease.",
  stops: ["git push --force-with-lease origin main"],
  passes: ["git push --force-with-lease origin topic"],
};
const DELETE_BRANCH: Rule = {
  id: "delete-branch",
  purpose: "Refuses to delete a protected branch, here or on a remote.",
  stops: ["git push origin :main", "git branch -D master"],
  passes: ["git push origin --delete topic"],
};
const DIRECT_PUSH: Rule = {
  id: "direct-push",
  purpose: "Under the team profile, refuses to push to a protected branch.",
  stops: [{ scenario: "team: git push" }],
  passes: [{ scenario: "team: git push --tags" }],
};
const DIRECT_COMMIT: Rule = {
  id: "direct-commit",
  purpose: "Under the team profile, refuses to commit on a protected branch.",
  stops: [{ scenario: "team: git commit -m x" }],
  passes: [{ scenario: "team: git merge origin/main" }],
};

const PROTECTED = ["main", "master", "release/*"];
const COMMITTING = ["commit", "merge", "cherry-pick", "revert", "am"];
const OWN_BRANCH = "Work on a branch of your own (`git switch -c <name>`), and open a pull request.";

function deletedLocally({ verb, operands, has }: GitCall): string[] {
  if (verb === "branch" && has("-d", "-D", "--delete") && !has("-r", "--remotes")) return operands;
  return verb === "update-ref" && has("-d") ? operands.slice(0, 1).map((ref) => ref.replace(/^refs\/heads\//, "")) : [];
}

function judgeGit(each: GitCall, calls: GitCall[], call: Call): Verdict[] {
  const { profile, protected_refs = [] } = call.settings(projectSettings);
  const isProtected = (name: string): boolean =>
    name !== "" && isKnown(name[0]) &&
    [...PROTECTED, ...protected_refs].some((pattern) => matcher(pattern.trim().replace(/^refs\/heads\//, ""))(name));
  const refuse = (
    rule: Rule,
    what: string,
    name: string,
    instead = OWN_BRANCH,
  ): Verdict => deny(`${describeRun(each.run)} would ${what} the protected branch ${call.show(name)}`, instead, rule);
  const isOurs = (): boolean => repositoryOf(each)?.commonDir === call.project.repository?.commonDir;
  if (each.verb === "push") {
    return pushedRefs(each, calls, call.branch).filter(({ name }) => isProtected(name)).flatMap(
      ({ source, force, name }) => {
        const revert = "Undo a change there with `git revert`, and push without force.";
        return firstOf([
          source === "" && refuse(DELETE_BRANCH, "delete", name, "Leave it in place."),
          source !== "" && force !== "no" && refuse(FORCE_PUSH, "force-push", name, revert),
          source !== "" && profile === "team" && isOurs() && refuse(DIRECT_PUSH, "push directly to", name),
        ]) ?? [];
      },
    );
  }
  const deleted = deletedLocally(each).find(isProtected);
  if (deleted) return [refuse(DELETE_BRANCH, "delete", deleted, "Leave it in place.")];
  const commits = COMMITTING.includes(each.verb) &&
    !each.has("--abort", "--quit", "--ff-only", "--no-commit", "--squash");
  const branch = profile === "team" && commits && isOurs() ? branchAt(each, calls, call.branch) : "";
  // Catching up with the branch's own upstream adds no work of the agent's.
  const catchesUp = each.verb === "merge" && each.operands.every((ref) => ref.endsWith(`/${branch}`) || ref === "@{u}");
  return isProtected(branch) && !catchesUp ? [refuse(DIRECT_COMMIT, "commit directly on", branch)] : [];
}

export const hook = compliance({
  purpose: "Refuses to force-push or delete main, master and release/*; under team, also direct commits and pushes.",
  rules: [FORCE_PUSH, DELETE_BRANCH, DIRECT_PUSH, DIRECT_COMMIT],
  on: { PreToolUse: ["shell"] },
  judge(call) {
    const calls = gitCalls(call.shell);
    return calls.flatMap((each) => judgeGit(each, calls, call));
  },
});

runIfMain(import.meta, hook);
