/** Whether a plan stands approved: for its text, for this branch, by the right person, and not yet spent. */
import { frontmatterValue, splitFrontmatter } from "#kit/formats/frontmatter.ts";
import { Refusal } from "#kit/util/errors.ts";
import { reviewerFault } from "../../settings/team.ts";
import { artifactPaths } from "../artifact_files.ts";
import { type Artifact, readArtifact } from "../artifacts.ts";
import { type Base, commitOf } from "../change.ts";
import { someOf } from "../content_hash.ts";
import type { GateInput } from "../gate_input.ts";
import { type Plan, planHashes } from "../plans.ts";
import { commitsOn, textAt } from "./history.ts";
import { because } from "./options.ts";
import { signatureFault } from "./signatures.ts";

type Approval = Artifact<"plan-approval">;

/** The first commit in these revisions' history that holds the approval, however its file is laid out. */
function firstWith(root: string, revisions: string[], plan: string, approval: Approval): string | undefined {
  return commitsOn(root, revisions, artifactPaths(plan, "plan-approval")).find((commit) => {
    try {
      const then = readArtifact({ read: (path) => textAt(root, commit, path) }, plan, "plan-approval");
      // One that names no base may have been cut down from any other.
      return then?.plan_hash === approval.plan_hash && (then.ts === approval.ts || !approval.base);
    } catch (error) {
      if (error instanceof Refusal) return false;
      throw error;
    }
  });
}

/** An approval that names no branch is for the one that its plan named when it was committed, on whichever branch. */
function branchOf({ root, content }: GateInput, plan: string, approval: Approval): string | undefined {
  if (approval.branch) return approval.branch;
  const revisions = ["--branches", "--remotes", commitOf(root, content.commit ?? "HEAD") ?? "--branches"];
  const commit = firstWith(root, revisions, plan, approval);
  const text = commit && textAt(root, commit, `plans/${plan}/plan.md`);
  return text ? frontmatterValue(splitFrontmatter(text).head, "branch") : undefined;
}

/** A plan that was on the base before it was approved, such as one for several pull requests, is spent with its approval. */
function isSpentOn({ ref }: Base, root: string, plan: string, approval: Approval): boolean {
  const hasPlan = (revision: string): boolean => commitsOn(root, [revision], [`plans/${plan}/plan.md`]).length > 0;
  const { base } = approval;
  return !!firstWith(root, [ref], plan, approval) ||
    (!!base && !!commitOf(root, base) && hasPlan(ref) && !hasPlan(base));
}

function scopeFault(input: GateInput, plan: string, approval: Approval & { path: string }): string | undefined {
  const { root, branch } = input;
  const bound = branchOf(input, plan, approval);
  if (bound !== undefined && bound !== branch) return `${approval.path} is for the branch ${bound}`;
  const bases = new Map([input.base(), input.defaultBase()].flatMap((base) => base ? [[base.ref, base] as const] : []));
  // Work on the only trunk there is has no base to reach.
  bases.delete(`refs/heads/${branch}`);
  const reached = [...bases.values()].find((base) => isSpentOn(base, root, plan, approval));
  return reached && `${approval.path} is spent, as its plan has reached ${reached.name}`;
}

/** Why a plan does not stand approved, if it does not. With `isLanded`, nothing new goes out, so a spent one will do. */
export function approvalFault(input: GateInput, { name, author }: Plan, isLanded = false): string | undefined {
  const { files, team, isTeam } = input;
  const approval = readArtifact(files, name, "plan-approval");
  if (!approval) return `the plan ${name} has not been approved`;
  const { path, plan = name, verdict, reviewer, file_hashes: then = {} } = approval;
  if (plan.replace(/^plans\/|\/$/g, "") !== name) return `${path} is for the plan ${plan}`;
  if (verdict.toUpperCase() !== "APPROVED") return `${path} says ${verdict}${because(approval.rationale)}`;
  const { plan_hash, file_hashes: now } = planHashes(files, name);
  if (plan_hash !== approval.plan_hash) {
    const edited = Object.keys({ ...then, ...now }).filter((file) => then[file] !== now[file]);
    const paths = (edited.length ? edited : ["plan.md"]).map((file) => `plans/${name}/${file}`);
    return `${someOf(paths)} changed after the approval`;
  }
  const authors = [approval.author, author].filter((each): each is string => !!each);
  if (isTeam && authors.length === 0) return `${path} names no author`;
  const unsigned = signatureFault(team, "plan-approval", approval);
  return (isTeam ? reviewerFault(team, reviewer, authors, "plan") : undefined) ??
    (unsigned && `${path} does not count: ${unsigned}`) ?? (isLanded ? undefined : scopeFault(input, name, approval));
}
