/** Records each skill that the model calls or the user types. */
import { runIfMain, telemetry } from "#kit/hook.ts";
import { label, record } from "../../lib/telemetry/usage_log.ts";

export const hook = telemetry({
  purpose: "Records each skill that the model calls or the user types.",
  on: { PostToolUse: ["Skill"], UserPromptExpansion: ["*"] },
  judge(call) {
    const { command_name, tool_input, tool_response } = call.payload;
    // The call may give a bare name; the response has the qualified one.
    const skill = label(command_name ?? Object(tool_response).commandName ?? tool_input?.skill);
    if (skill) return record(call, "skill_invocation", { skill, via: call.tool ? "called" : "typed" });
  },
});

runIfMain(import.meta, hook);
