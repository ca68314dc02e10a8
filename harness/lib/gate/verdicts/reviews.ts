/** Whose review decision counts, and how one is recorded. */
import { git } from "#kit/git/process.ts";
import { launcherName } from "#kit/project/installs.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { appendTrace } from "#kit/project/trace.ts";
import { Refusal } from "#kit/util/errors.ts";
import { needsSignatures, reviewerAgents, reviewerFault } from "../../settings/team.ts";
import { type Artifact, readArtifact, writeArtifact } from "../artifacts.ts";
import type { GateInput } from "../gate_input.ts";
import { evidenceFolder, type Plan } from "../plans.ts";
import { agentVerdicts } from "./agent_verdicts.ts";
import { firstCommitOf, textAt } from "./history.ts";
import { bindingFault } from "./reviewed_change.ts";
import { signatureFault } from "./signatures.ts";

export type Decision = Artifact<"review-decision">;
type Stored = Decision & { path: string };

/** An install that has this hook asks who has reviewed. */
const SINCE_UPGRADE = `${LAYOUT.hooks}/compliance/review_hand_in.*`;

/** The plan's author, the pull request's, and whoever wrote a commit with more in it than plans and verdicts. */
function authorsOf(input: GateInput, plan: Plan | undefined): string[] {
  const { root, content, request } = input;
  const since = input.change()?.since.commit;
  const range = [content.commit ?? "HEAD", since ? `^${since}` : "-1"];
  const emails = git(root, ["log", "--no-merges", "--full-history", "--format=%ae", ...range, "--", ":/", ":!plans/"]);
  return [plan?.author, request.author, ...emails?.split("\n") ?? []].filter((each): each is string => !!each);
}

/** A branch that was cut before the upgrade still has the old scripts, so the commit must be older than it too. */
function isFromBeforeUpgrade(input: GateInput, path: string): boolean {
  const { root } = input;
  const commit = firstCommitOf(input, path);
  const times = (...args: string[]): number[] =>
    git(root, ["log", "--no-show-signature", "--format=%ct", ...args])?.split("\n").filter(Boolean).map(Number) ?? [];
  if (!commit || times("-1", commit, "--", SINCE_UPGRADE).length) return false;
  const base = input.base();
  return times("-1", commit, "--")[0] <= Math.min(...base ? times(base.ref, "--", SINCE_UPGRADE) : []);
}

/** Only the clone in which the agent ran has the hook's record. Any other goes by what was pushed. */
function agentFault(
  input: GateInput,
  { role = "", change_hash = "", verdict, path }: Stored,
): string | undefined {
  if (!reviewerAgents(input.team).includes(role)) return `${role} is not among the team's reviewer agents`;
  const seen = input.request.inCi ? undefined : agentVerdicts.read(input.project, change_hash);
  if (seen) {
    return seen.verdict === verdict ? undefined : `${role} last said ${seen.verdict}`;
  }
  const commit = input.request.inCi ? undefined : firstCommitOf(input, path);
  const isPushed = !!commit && git(input.root, ["rev-list", "-1", commit, "--not", "--remotes"]) === "";
  return input.request.inCi || isPushed ? undefined : `no hook has seen ${role} give it`;
}

/** Why a decision does not count because of who gave it, if it does not. */
export function sourceFault(input: GateInput, plan: Plan | undefined, decision: Stored): string | undefined {
  const { team, isTeam } = input;
  const { source, reviewer = "nobody", path } = decision;
  const unsigned = signatureFault(team, "review-decision", decision);
  if (unsigned || !isTeam || team.allow_self_review) return unsigned;
  if (source === "human") return reviewerFault(team, reviewer, authorsOf(input, plan), "change");
  if (source === "session") return "it was recorded from inside an agent's session";
  if (source) return agentFault(input, decision);
  return isFromBeforeUpgrade(input, path)
    ? undefined
    : "it does not say who gave it, and was not committed before the upgrade";
}

/** Why a decision is not about this content, if it is not. The original's name none, and hold until their plan is merged. */
export function subjectFault(input: GateInput, plan: Plan | undefined, decision: Stored): string | undefined {
  if (decision.schema || decision.content_hash) return bindingFault(input, plan, decision);
  const change = input.change();
  const isSpent = change?.paths.length && textAt(input.root, change.base.ref, decision.path) !== undefined;
  return isSpent ? `is spent, as its plan has reached ${change.base.name}` : undefined;
}

/** The decision that counts for this change, whatever it says. */
export function standingDecision(input: GateInput, plan: Plan | undefined): Stored | undefined {
  try {
    const decision = readArtifact(input.files, evidenceFolder(plan, input.branch), "review-decision");
    return decision && !subjectFault(input, plan, decision) && !sourceFault(input, plan, decision)
      ? decision
      : undefined;
  } catch (error) {
    // A damaged one is mended by recording another.
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** Returns its path. */
export function writeDecision(
  { project, root, branch }: GateInput,
  plan: Plan | undefined,
  decision: Decision,
): string {
  const path = writeArtifact(root, evidenceFolder(plan, branch), "review-decision", decision);
  const { reviewer: actor = "", verdict: status, rationale: note, source, agent_id } = decision;
  appendTrace(project, { actor, event: "review_written", target: path, status, source, agent_id, note });
  return path;
}

export function reviewRemedy({ team, isTeam, riegel }: GateInput): string {
  const options = "review_decision --verdict PASS --rationale <text>";
  const isSigned = needsSignatures(team);
  if (!isSigned && (!isTeam || team.allow_self_review)) {
    return `Have the change reviewed, and record a pass with \`${riegel(options)}\``;
  }
  const [agent] = isSigned ? [] : reviewerAgents(team);
  const human = `a reviewer to run, in their own terminal: \`${launcherName()} ${options}\``;
  return agent ? `Have the ${agent} agent review the change, or ask ${human}` : `Ask ${human}`;
}
