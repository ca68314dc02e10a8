/** Tells a subagent its lane as it starts, so that it need not learn it from a refusal. */
import { nudgeOnce, NUDGES_A_SESSION } from "#kit/engine/nudges.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { excerpt } from "#kit/util/quote.ts";
import { laneOf } from "../../lib/settings/lanes.ts";

export const hook = nudge({
  purpose: "Tells a subagent which paths it may write.",
  on: { SubagentStart: ["*"] },
  judge(call) {
    const { agentType: type, agentId } = call;
    const lane = type ? laneOf(type, call) : undefined;
    if (!lane) return;
    const allowed = lane.length ? `may write only ${excerpt(lane.join(", "), 250)}` : "may write nothing";
    return nudgeOnce(
      call,
      `lane ${agentId}`,
      `As ${type} you ${allowed}. Report any other change that is needed.`,
      NUDGES_A_SESSION / 3,
    );
  },
});

runIfMain(import.meta, hook);
