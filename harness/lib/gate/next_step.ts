/** The one thing to do next on the way from an idea to a pull request. */
import { shellLine } from "#kit/util/quote.ts";
import { commitOf, isAncestor, remoteBranch, TRUNKS } from "./change.ts";
import { contentAt, differences, evidenceChanged, someOf } from "./content_hash.ts";
import { type Gap, judgeStage } from "./evidence.ts";
import { type GateInput, planAt } from "./gate_input.ts";
import { activePlan } from "./plans.ts";
import { ruleFor, type StagePolicy } from "./policy.ts";

/** `input` is for the work tree. */
export function nextStep(policy: StagePolicy, input: GateInput): string {
  const { content, branch, isTeam, files, namedPlan: named } = input;
  const { top } = content;
  const change = input.change();
  const hasWork = !change || change.paths.some((path) => !planAt(input, path));
  const isTrunk = !branch || TRUNKS.includes(branch);
  if (isTrunk && (isTeam || !hasWork)) return "Start a branch for the work: `git switch -c <name>`";
  const gaps = (isTrunk ? ["push"] as const : ["push", "pr"] as const)
    .flatMap((stage) => judgeStage(ruleFor(policy, stage), input).gaps);
  const step = (kind: Gap["evidence"]): string | undefined => {
    const gap = gaps.findLast(({ evidence }) => evidence === kind);
    return gap && `${gap.remedy} (${kind}: ${gap.why})`;
  };
  const head = contentAt(top, "HEAD") ?? content;
  const verdicts = evidenceChanged(head, content).filter((path) =>
    !path.endsWith("/verification.json") && !(path.endsWith("/review-decision.json") && step("review-decision"))
  );
  const loose = [...Object.values(differences(head, content)).flat(), ...verdicts];
  const commit = loose.length ? `Commit ${someOf(loose)}` : undefined;
  const remote = branch === undefined ? undefined : remoteBranch(top, branch);
  const hasRemote = !!input.defaultBase()?.ref.startsWith("refs/remotes/");
  const push = hasRemote && branch && !(remote && isAncestor(top, "HEAD", remote.ref))
    ? `Push the branch: \`${shellLine(["git", "push", "-u", "origin", branch])}\``
    : undefined;
  if (remote && commitOf(top, remote.ref) !== commitOf(top, "HEAD") && isAncestor(top, "HEAD", remote.ref)) {
    return `Pull what ${remote.name} has gained: \`git pull\``;
  }
  const approval = step("plan") ?? step("plan-approval");
  // A reviewer elsewhere can approve only what has been pushed, which needs no checks while it is the plan alone.
  const isToShare = isTeam && !hasWork && !!activePlan(files, { named, branch });
  if (approval) return (isToShare ? commit ?? push : undefined) ?? approval;
  if (!hasWork) return "Make the change";
  return step("verification") ?? commit ?? push ?? step("review-decision") ??
    (isTrunk ? "Nothing is left to do" : "Open the pull request, or merge it");
}
