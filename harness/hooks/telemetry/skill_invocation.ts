/** Records each skill that the model calls or the user types. */
import { runIfMain, telemetry } from "#kit/hook.ts";
import { label, record } from "../../lib/telemetry/usage_log.ts";

export const hook = telemetry({
  purpose: "Records each skill that the model calls or the user types.",
  on: { PostToolUse: ["skill"], UserPromptExpansion: ["*"] },
  isForeseeable: true,
  // Only the end tells which plugin a bare name belongs to.
  needsEnd: ({ dispatch }) => !dispatch?.name?.includes(":"),
  judge(call) {
    const skill = label(call.dispatch?.fullName ?? call.dispatch?.name);
    if (skill) return record(call, "skill_invocation", { skill, via: call.tool ? "called" : "typed" });
  },
});

runIfMain(import.meta, hook);
