/** What `review_hand_in` does about a reviewer agent. It runs git, so it is loaded only once such an agent is seen. */
import type { Call, Verdict } from "#kit/hook.ts";
import { actorOf } from "#kit/project/actor.ts";
import { projectAt } from "#kit/project/project.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { excerpt } from "#kit/util/quote.ts";
import { workTreeContent } from "../content_hash.ts";
import { type GateInput, gateInputOf, rootAround } from "../gate_input.ts";
import { activePlan, type Plan } from "../plans.ts";
import { agentVerdicts, startOf } from "./agent_verdicts.ts";
import { type Binding, bindingOf } from "./reviewed_change.ts";
import { standingDecision, writeDecision } from "./reviews.ts";

const MAX_RATIONALE_LENGTH = 2000;

function underReview(call: Call): { input: GateInput; plan?: Plan; binding: Binding } {
  const { top } = projectAt(rootAround(call.project, realPath(call.cwd))).repository!;
  const input = gateInputOf(call, workTreeContent(top));
  const plan = activePlan(input.files, { named: input.namedPlan, branch: input.branch });
  return { input, plan, binding: bindingOf(input, plan) };
}

export function noteStart(call: Call, agent_id: string): Verdict {
  const { change_hash } = underReview(call).binding;
  return {
    effects: [{ run: () => agentVerdicts.replace(call.project, startOf(agent_id), { v: 1, agent_id, change_hash }) }],
  };
}

export function takeVerdict(call: Call, agent_id: string, verdict: string, rationale: string): Verdict {
  const { project, env, agentType: role } = call;
  const { input, plan, binding } = underReview(call);
  const { change_hash } = binding;
  const start = agentVerdicts.read(project, startOf(agent_id));
  if (start && start.change_hash !== change_hash) {
    return { notice: `The files changed while ${role} reviewed them, so its ${verdict} is not recorded.` };
  }
  const standing = standingDecision(input, plan);
  if (standing?.source === "human") {
    return {
      notice:
        `${standing.reviewer} has said ${standing.verdict} of this change, which ${role}'s ${verdict} does not replace.`,
    };
  }
  const run = (): void => {
    agentVerdicts.replace(project, change_hash, { v: 1, agent_id, change_hash, verdict });
    writeDecision(input, plan, {
      plan: plan?.name ?? null,
      ...binding,
      reviewer: actorOf(project, env, role),
      source: "reviewer-agent",
      role,
      agent_id,
      verdict,
      rationale: excerpt(rationale, MAX_RATIONALE_LENGTH),
      ts: new Date().toISOString(),
    });
  };
  return { effects: [{ run }] };
}
