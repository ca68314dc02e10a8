/** Records each subagent's start, and how it ended. */
import { runIfMain, telemetry } from "#kit/hook.ts";
import { label, record } from "../../lib/telemetry/usage_log.ts";

const OUTCOMES: Record<string, string> = { SubagentStart: "started", StopFailure: "api_error" };

export const hook = telemetry({
  purpose: "Records each subagent's start, and how it ended.",
  on: { SubagentStart: ["*"], SubagentStop: ["*"], StopFailure: ["*"] },
  judge(call) {
    const { agentId, agentType, turnEnd } = call;
    // A compaction ends with a SubagentStop that has no type.
    if (!agentId || !agentType) return;
    const outcome = OUTCOMES[call.event] ?? (turnEnd.lastMessage ? "success" : "unknown");
    return record(call, "subagent_outcome", { agent: label(agentId), agent_type: label(agentType), outcome });
  },
});

runIfMain(import.meta, hook);
