/**
 * Refuses to force-push or delete a protected branch; under the team profile, also to commit or push to one directly.
 * A branch whose name cannot be known passes; destructive_guard still refuses a bare force.
 */
import { describeRun, isKnown, matcher } from "#kit/activity.ts";
import { branchAt, type GitCall, gitCalls, pushedRefs, repositoryOf } from "#kit/git.ts";
import { type Call, compliance, deny, runIfMain, type Verdict } from "#kit/hook.ts";
import { projectSettings } from "#kit/project/project_settings.ts";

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
    what: string,
    name: string,
    instead = OWN_BRANCH,
  ): Verdict[] => [deny(`${describeRun(each.run)} would ${what} the protected branch ${call.show(name)}`, instead)];
  const isOurs = (): boolean => repositoryOf(each)?.commonDir === call.project.repository?.commonDir;
  if (each.verb === "push") {
    return pushedRefs(each, calls, call.branch).filter(({ name }) => isProtected(name)).flatMap(
      ({ source, force, name }) => {
        if (source === "") return refuse("delete", name, "Leave it in place.");
        if (force !== "no") {
          return refuse("force-push", name, "Undo a change there with `git revert`, and push without force.");
        }
        return profile === "team" && isOurs() ? refuse("push directly to", name) : [];
      },
    );
  }
  const deleted = deletedLocally(each).find(isProtected);
  if (deleted) return refuse("delete", deleted, "Leave it in place.");
  const commits = COMMITTING.includes(each.verb) &&
    !each.has("--abort", "--quit", "--ff-only", "--no-commit", "--squash");
  const branch = profile === "team" && commits && isOurs() ? branchAt(each, calls, call.branch) : "";
  // Catching up with the branch's own upstream adds no work of the agent's.
  const catchesUp = each.verb === "merge" && each.operands.every((ref) => ref.endsWith(`/${branch}`) || ref === "@{u}");
  return isProtected(branch) && !catchesUp ? refuse("commit directly on", branch) : [];
}

export const hook = compliance({
  purpose: "Refuses to force-push or delete main, master and release/*; under team, also direct commits and pushes.",
  on: { PreToolUse: ["shell"] },
  judge(call) {
    const calls = gitCalls(call.shell);
    return calls.flatMap((each) => judgeGit(each, calls, call));
  },
});

runIfMain(import.meta, hook);
