/** Records how long each hook took. Frequent tool calls are sampled, as the record would cost more than most hooks do. */
import { runIfMain, telemetry } from "#kit/hook.ts";
import { LATENCY_SAMPLE, processMs, record } from "../../lib/telemetry/usage_log.ts";

const rounded = (ms: number): number => Math.round(ms * 100) / 100;

function isSampled(id: string): boolean {
  let sum = 0;
  for (let index = 0; index < id.length; index++) sum += id.charCodeAt(index);
  return sum > 0 && sum % LATENCY_SAMPLE === 0;
}

export const hook = telemetry({
  purpose: "Records how long each hook took.",
  on: {
    PreToolUse: ["*"],
    PostToolUse: ["*"],
    PostToolUseFailure: ["*"],
    SessionStart: ["*"],
    SessionEnd: ["*"],
    Stop: ["*"],
    StopFailure: ["*"],
    SubagentStart: ["*"],
    SubagentStop: ["*"],
    ConfigChange: ["*"],
    UserPromptSubmit: ["*"],
    UserPromptExpansion: ["*"],
    PostCompact: ["*"],
    PermissionRequest: ["*"],
    InstructionsLoaded: ["*"],
  },
  // It times the processes that start, and is no reason to start one.
  needsEnd: () => false,
  judge(call) {
    const frequent = call.event.endsWith("ToolUse") && call.kind !== "other";
    if (frequent && !isSampled(call.id ?? "")) return;
    return record(call, "hook_latency", () => ({
      on: call.event,
      sample: frequent ? LATENCY_SAMPLE : 1,
      process_ms: rounded(processMs()),
      hooks: Object.fromEntries([...call.timings].map(([name, ms]) => [name, rounded(ms)])),
    }));
  },
});

runIfMain(import.meta, hook);
