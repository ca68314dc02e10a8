/** Records a reviewer agent's verdict under the id that the host gave it, so that the author cannot speak for it. */
import { compliance, deny, type Rule, runIfMain } from "#kit/hook.ts";
import { agentVerdicts, REVIEW_VERDICTS } from "../../lib/gate/verdicts/agent_verdicts.ts";
import { reviewerAgents, teamSettings } from "../../lib/settings/team.ts";

const NO_VERDICT: Rule = {
  id: "no-verdict",
  purpose: "Sends a reviewer agent back once when its answer has no verdict.",
  stops: [{ scenario: "prose alone" }],
  passes: [{ scenario: "a pass is recorded" }],
};

/** Of several, the strictest counts: the others may be quoted from the change. */
function verdictIn(answer: string): string | undefined {
  const said = answer.replace(/[*`#]/g, "").match(/(?<=^[ \t]*VERDICT:[ \t]*)\w+(?=\.?[ \t]*\r?$)/gim) ?? [];
  return REVIEW_VERDICTS.findLast((verdict) => said.some((word) => word.toUpperCase() === verdict));
}

export const hook = compliance({
  purpose: "Records a reviewer agent's verdict under its real id, and asks once for an answer that has none.",
  rules: [NO_VERDICT],
  records: [agentVerdicts],
  on: { SubagentStart: ["*"], SubagentStop: ["*"] },
  async judge(call) {
    const { agentId, agentType = "", turnEnd: { lastMessage = "", wasHeld } } = call;
    if (!agentId || !call.project.repository || !reviewerAgents(call.settings(teamSettings)).includes(agentType)) {
      return;
    }
    const { noteStart, takeVerdict } = await import("../../lib/gate/verdicts/hand_ins.ts");
    if (call.event === "SubagentStart") return noteStart(call, agentId);
    const verdict = verdictIn(lastMessage);
    const rationale = /^\W*RATIONALE:\W*(.+)/im.exec(lastMessage)?.[1].trim() ?? "";
    if (verdict) return takeVerdict(call, agentId, verdict, rationale);
    if (wasHeld) return { notice: `${agentType} gave no verdict, so no review is recorded.` };
    const shape = `Answer again in full, with a line "VERDICT: " and one of ${
      REVIEW_VERDICTS.join(", ")
    }, and a line "RATIONALE: ".`;
    return deny("Your answer has no verdict", shape, NO_VERDICT);
  },
});

runIfMain(import.meta, hook);
