import { PRIVATE, ran, telemetrySelftest } from "../../lib/testing/telemetry_cases.ts";
import { hook } from "./skill_invocation.ts";

telemetrySelftest(import.meta, hook, {
  "called": [[["PostToolUse", {
    tool_name: "Skill",
    tool_input: { skill: "plan", args: PRIVATE },
    tool_response: { commandName: "rig:plan" },
  }]], { skill: "rig:plan", via: "called" }],
  "typed": [[["UserPromptExpansion", { command_name: "rig:cook", command_args: PRIVATE, prompt: PRIVATE }]], {
    skill: "rig:cook",
    via: "typed",
  }],
  "another tool": [[ran("ls")]],
});
