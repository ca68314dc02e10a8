/** Records each subagent's start, and how it ended. */
import { runIfMain, telemetry } from "#kit/hook.ts";
import { label, record } from "../../lib/telemetry/usage_log.ts";

const OUTCOMES: Record<string, string> = { SubagentStart: "started", StopFailure: "api_error" };

export const hook = telemetry({
  purpose: "Records each subagent's start, and how it ended.",
  on: { SubagentStart: ["*"], SubagentStop: ["*"], StopFailure: ["*"] },
  judge(call) {
    const { agent_id, agent_type, last_assistant_message } = call.payload;
    // A compaction ends with a SubagentStop that has no type.
    if (!agent_id || !agent_type) return;
    const outcome = OUTCOMES[call.event] ?? (last_assistant_message ? "success" : "unknown");
    return record(call, "subagent_outcome", { agent: label(agent_id), agent_type: label(agent_type), outcome });
  },
});

runIfMain(import.meta, hook);
