/** The one judgement behind stage_gate, the pre-push hook, CI and `status`: what a stage still lacks. */
import { launcherName } from "#kit/project/installs.ts";
import { Refusal } from "#kit/util/errors.ts";
import { printable, shellLine } from "#kit/util/quote.ts";
import { readArtifact, receipts } from "./artifacts.ts";
import { changeOf, isRemotesWord, remoteBranch } from "./change.ts";
import { holds } from "./conditions.ts";
import { differences, evidenceChanged, hashOf, someOf, workTreeContent } from "./content_hash.ts";
import { type GateInput, planAt } from "./gate_input.ts";
import { activePlan, evidenceFolder, type Plan } from "./plans.ts";
import type { Evidence, StageRule } from "./policy.ts";
import { approvalFault } from "./verdicts/approvals.ts";
import { because } from "./verdicts/options.ts";
import { reviewRemedy, sourceFault, subjectFault } from "./verdicts/reviews.ts";

export interface Gap {
  evidence: Evidence | "plan";
  why: string;
  /** What supplies it. */
  remedy: string;
}

/** A condition that has let a stage pass without some evidence. */
export interface Exemption {
  name: string;
  waived: Gap["evidence"][];
}

export interface Judgement {
  gaps: Gap[];
  exemptions: Exemption[];
}

type Fault = Omit<Gap, "evidence"> | undefined;

/** A receipt holds for any content that differs from the tested one only in its plans. */
export const codeKey = (place: Pick<GateInput, "root" | "content">): string =>
  `code-${hashOf(place.content, (path) => !planAt(place, path))}`;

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
  const receipt = receipts.read(project, codeKey(input)) ?? receipts.read(project, hashOf(content));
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
  const remedy = reviewRemedy(input);
  const decision = readArtifact(input.files, evidenceFolder(plan, input.branch), "review-decision");
  if (!decision) return { why: "there is none", remedy };
  const { path, verdict, rationale, content_hash } = decision;
  if (verdict.toUpperCase() !== "PASS") {
    return { why: `${path} says ${someOf([verdict])}${because(rationale)}`, remedy };
  }
  const source = sourceFault(input, plan, decision);
  if (source) return { why: `${path} does not count: ${source}`, remedy };
  const subject = subjectFault(input, plan, decision);
  if (!subject) return undefined;
  const isForWorkTree = (hash: string): boolean => hash === content_hash && hash !== hashOf(input.content);
  return madeForWorkTree(input, isForWorkTree, "the review again") ?? { why: `${path} ${subject}`, remedy };
}

function noPlan({ riegel }: GateInput): Fault {
  return {
    why: "no plan is in progress",
    remedy: `Start one with \`${riegel("plan new <title>")}\`, and have the user approve it`,
  };
}

function planApproval(input: GateInput, plan: Plan | undefined, { stage }: StageRule): Fault {
  if (!plan) return noPlan(input);
  const isLanded = (stage === "ship" || stage === "deploy") && input.change()?.paths.length === 0;
  const why = approvalFault(input, plan, isLanded);
  const line = `${launcherName()} plan_approval --plan ${shellLine([plan.name])} --verdict APPROVED --rationale <text>`;
  const remedy = `Ask ${input.isTeam ? "a reviewer" : "the user"} to run, in their own terminal: \`${line}\``;
  return why ? { why, remedy } : undefined;
}

const FAULTS = {
  "plan": (input: GateInput, plan: Plan | undefined): Fault => plan ? undefined : noPlan(input),
  verification,
  "review-decision": reviewDecision,
  "plan-approval": planApproval,
};

function gapsIn(evidence: Gap["evidence"], rule: StageRule, input: GateInput): Gap[] {
  const { files, namedPlan: named, branch } = input;
  // CI runs the checks itself, if this gap is left.
  if (evidence === "verification" && input.request.inCi) return [{ evidence, why: "it has not run", remedy: "" }];
  try {
    const plan = activePlan(files, { named, branch, orCompleted: rule.allow_completed_plan });
    const fault = FAULTS[evidence](input, plan, rule);
    return fault ? [{ evidence, why: printable(fault.why), remedy: fault.remedy }] : [];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return [{ evidence, why: `it could not be checked: ${printable(error.message)}`, remedy: "Have that mended" }];
  }
}

/** Whether a push adds plans or verdicts, and nothing else, to what the remote has on that branch or on the base. */
function sendsOnlyPlans(input: GateInput): boolean {
  const { content, branch } = input;
  return [branch ? remoteBranch(content.top, branch) : undefined, input.defaultBase()].some((there) => {
    const change = there && isRemotesWord(content.top, there) ? changeOf(content, there) : undefined;
    return !!change && change.paths.every((path) => planAt(input, path)) &&
      change.paths.length + evidenceChanged(change.since, content).length > 0;
  });
}

/** What a stage lacks, and which exemptions stand in for the rest. What a condition requires, none can waive. */
export function judgeStage(rule: StageRule, input: GateInput): Judgement {
  const added = rule.conditions.flatMap((each) => each.requires && holds(each, input) ? each.requires : []);
  const required = [...new Set([...rule.requires, ...added])];
  const needsPlan = rule.require_plan && !required.includes("plan-approval");
  let gaps = [...needsPlan ? ["plan" as const] : [], ...required].flatMap((kind) => gapsIn(kind, rule, input));
  const exemptions: Exemption[] = [];
  const waive = (name: string, kinds: Evidence[], applies: () => boolean): void => {
    const waived = gaps.map(({ evidence }) => evidence).filter((evidence) => {
      const kind = evidence === "plan" ? "plan-approval" : evidence;
      return kinds.includes(kind) && !added.includes(kind);
    });
    if (waived.length === 0 || !applies()) return;
    exemptions.push({ name, waived });
    gaps = gaps.filter(({ evidence }) => !waived.includes(evidence));
  };
  if (rule.stage === "push") waive("only plans and verdicts", ["verification"], () => sendsOnlyPlans(input));
  for (const condition of rule.conditions) {
    const { name, when, waives = [] } = condition;
    // A merge queue takes the branch and the author on trust, which is no reason to skip its checks.
    const isAssumed = input.request.isQueued && (when.branch || when.author);
    waive(name, waives.filter((kind) => !isAssumed || kind !== "verification"), () => holds(condition, input));
  }
  return { gaps, exemptions };
}

export const describeExemption = ({ name, waived }: Exemption): string =>
  `${printable(name)} waives ${waived.join(", ")}`;

/** The fields of the trace's record that an exemption was used. */
export function exemptionRecord(exemption: Exemption, { stage }: StageRule, { branch, content }: GateInput) {
  const note = `${stage} of ${branch ?? content.label}: ${describeExemption(exemption)}`;
  return { event: "gate_exemption", hook: "stage_gate", rule: exemption.name, stage, tree: content.tree, note };
}

export const describeGap = ({ evidence, why, remedy }: Gap): string => `${evidence}: ${why}. ${remedy}.`;

/** One line, as a reason must be. */
export function describeGaps(what: string, label: string, gaps: Gap[]): string {
  return `${what} lacks evidence for ${printable(label)}. ${gaps.map(describeGap).join(" ")}`;
}
