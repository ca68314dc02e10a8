/** The one judgement behind stage_gate, the pre-push hook, CI and `status`: what a stage still lacks. */
import { LAYOUT } from "#kit/project/layout.ts";
import type { Project } from "#kit/project/project.ts";
import { Refusal } from "#kit/util/errors.ts";
import { excerpt, printable, shellLine } from "#kit/util/quote.ts";
import { reviewerFault, type Team } from "../settings/team.ts";
import { readArtifact, receipts } from "./artifacts.ts";
import { type Content, differences, hashOf, someOf, workTreeContent } from "./content_hash.ts";
import type { PlanFiles } from "./plan_files.ts";
import { activePlan, evidenceFolder, type Plan, planHashes } from "./plans.ts";
import type { Evidence, StageRule } from "./policy.ts";

const MAX_RATIONALE = 120;

export interface Gap {
  evidence: Evidence | "plan";
  why: string;
  /** What supplies it. */
  remedy: string;
}

export interface GateInput {
  project: Project;
  content: Content;
  files: PlanFiles;
  branch?: string;
  /** HARNESS_ACTIVE_PLAN, or `--plan`. */
  namedPlan?: string;
  /** Given under the team profile. */
  team?: Team;
  /** The line that runs one of Riegel's scripts. */
  riegel(args: string): string;
}

type Fault = Omit<Gap, "evidence"> | undefined;

const because = (rationale?: string): string => rationale ? ` ("${printable(excerpt(rationale, MAX_RATIONALE))}")` : "";

/** Why the results of checks prove nothing, if they do not. */
export function checksFault(checks: { name: string; status: string }[]): string | undefined {
  const bad = checks.filter(({ status }) => status !== "PASS" && status !== "SKIP");
  if (bad.length) return `its checks did not pass: ${someOf(bad.map(({ name, status }) => `${name} ${status}`))}`;
  return checks.some(({ status }) => status === "PASS") ? undefined : "every check was skipped";
}

/** Evidence that was made with uncommitted changes in place is the usual reason for a mismatch, and has another remedy. */
function madeForWorkTree({ content }: GateInput, isMadeFor: (hash: string) => boolean, again: string): Fault {
  const present = workTreeContent(content.top);
  if (!isMadeFor(hashOf(present))) return undefined;
  const { changed, added } = differences(content, present);
  return {
    why: `it was made for the work tree, which differs from ${content.label} in ${someOf([...changed, ...added])}`,
    remedy:
      `Commit those files; or have exactly that content checked out (\`git stash -u\`, \`git switch\`) and run ${again}`,
  };
}

function verification(input: GateInput, plan: Plan | undefined): Fault {
  const { project, content, files, branch, riegel } = input;
  const verify = `\`${riegel("verify")}\``;
  const receipt = receipts.read(project, hashOf(content));
  if (receipt) {
    const why = checksFault(receipt.checks);
    return why ? { why, remedy: `Fix that, and run ${verify}` } : undefined;
  }
  const tracked = readArtifact(files, evidenceFolder(plan, branch), "verification");
  const why = !tracked
    ? "there is no receipt"
    : !tracked.content_hash
    ? `${tracked.path} does not say what content it tested`
    : tracked.content_hash === hashOf(content)
    ? `${tracked.path} was not written by verify in this clone`
    : `${tracked.path} is for other content`;
  return madeForWorkTree(input, (hash) => !!receipts.read(project, hash), verify) ?? { why, remedy: `Run ${verify}` };
}

function reviewDecision(input: GateInput, plan: Plan | undefined): Fault {
  const { content, files, branch, riegel } = input;
  const record = `\`${riegel("review_decision --verdict PASS --rationale <text>")}\``;
  const remedy = `Have the change reviewed, and record a pass with ${record}`;
  const decision = readArtifact(files, evidenceFolder(plan, branch), "review-decision");
  if (!decision) return { why: "there is none", remedy };
  const { path, verdict, rationale, schema, content_hash } = decision;
  if (verdict.toUpperCase() !== "PASS") {
    return { why: `${path} says ${someOf([verdict])}${because(rationale)}`, remedy };
  }
  // The original's decisions name no content, and hold for their plan.
  if (content_hash === hashOf(content) || (!schema && !content_hash)) return undefined;
  return madeForWorkTree(input, (hash) => hash === content_hash, record) ??
    { why: `${path} is for other content`, remedy };
}

/** Why a plan does not stand approved, if it does not. */
export function approvalFault(files: PlanFiles, { name, author }: Plan, team: Team | undefined): string | undefined {
  const approval = readArtifact(files, name, "plan-approval");
  if (!approval) return `the plan ${name} has not been approved`;
  const { path, plan = name, verdict, reviewer, file_hashes: then = {} } = approval;
  if (plan.replace(/^plans\/|\/$/g, "") !== name) return `${path} is for the plan ${plan}`;
  if (verdict.toUpperCase() !== "APPROVED") return `${path} says ${verdict}${because(approval.rationale)}`;
  const { plan_hash, file_hashes: now } = planHashes(files, name);
  if (plan_hash !== approval.plan_hash) {
    const edited = Object.keys({ ...then, ...now }).filter((file) => then[file] !== now[file]);
    return `${
      someOf((edited.length ? edited : ["plan.md"]).map((file) => `plans/${name}/${file}`))
    } changed after the approval`;
  }
  if (!team) return undefined;
  const authors = [approval.author, author].filter((each): each is string => !!each);
  if (authors.length === 0) return `${path} names no author`;
  return authors.map((each) => reviewerFault(team, reviewer, each)).find(Boolean);
}

function noPlan({ riegel }: GateInput): Fault {
  return {
    why: "no plan is in progress",
    remedy: `Start one with \`${riegel("plan new <title>")}\`, and have the user approve it`,
  };
}

function planApproval(input: GateInput, plan: Plan | undefined): Fault {
  if (!plan) return noPlan(input);
  const why = approvalFault(input.files, plan, input.team);
  const line = `${LAYOUT.launcher} plan_approval --plan ${
    shellLine([plan.name])
  } --verdict APPROVED --rationale <text>`;
  return why
    ? { why, remedy: `Ask ${input.team ? "a reviewer" : "the user"} to run, in their own terminal: \`${line}\`` }
    : undefined;
}

const FAULTS = { verification, "review-decision": reviewDecision, "plan-approval": planApproval };

export function gapsFor(rule: StageRule, input: GateInput): Gap[] {
  const { files, namedPlan: named, branch } = input;
  const gap = (evidence: Gap["evidence"], find: (plan: Plan | undefined) => Fault): Gap[] => {
    try {
      const fault = find(activePlan(files, { named, branch, orCompleted: rule.allow_completed_plan }));
      return fault ? [{ evidence, why: printable(fault.why), remedy: fault.remedy }] : [];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return [{ evidence, why: `it could not be checked: ${printable(error.message)}`, remedy: "Have that mended" }];
    }
  };
  const needsPlan = rule.require_plan && !rule.requires.includes("plan-approval");
  return [
    ...needsPlan ? gap("plan", (plan) => plan ? undefined : noPlan(input)) : [],
    ...[...new Set(rule.requires)].flatMap((evidence) => gap(evidence, (plan) => FAULTS[evidence](input, plan))),
  ];
}

export const describeGap = ({ evidence, why, remedy }: Gap): string => `${evidence}: ${why}. ${remedy}.`;

/** One line, as a reason must be. */
export function describeGaps(what: string, label: string, gaps: Gap[]): string {
  return `${what} lacks evidence for ${printable(label)}. ${gaps.map(describeGap).join(" ")}`;
}
