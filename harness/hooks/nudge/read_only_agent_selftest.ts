import { guardSelftest, tool } from "#kit/guard_cases.ts";
import { AFTER, story } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./read_only_agent.ts";

const by = (agent_type: string): Record<string, string> => ({ agent_type, agent_id: "a" });
const agent = (tools: string): Record<string, string> => ({
  ".claude/agents/x.md": `---\nname: critic\ntools:${tools}\n---\n`,
});
const steps = [{ "src/app.ts": "x" }];

guardSelftest(import.meta, hook, {
  warn: [
    story("Explore, as it returns", { steps, by: by("Explore"), end: tool("Agent", {}, AFTER), says: "src/app.ts" }),
    story("no tool that writes", { had: agent(" Read, Bash"), steps, by: by("critic") }),
  ],
  pass: [
    story("a writer", { had: agent("\n  - Read\n  - Edit"), steps, by: by("critic") }),
    story("scratch files", { steps: [{ "ignored/a": "x" }, "ls > /tmp/list"], by: by("Explore") }),
    story("an unknown agent", { steps, by: by("general-purpose") }),
  ],
  sabotages: [{
    edit: ["BUILT_IN_READERS.includes(type)", "true"],
    in: "../../../scripts/kit/hosts/claude/agents.ts",
    breaks: ["an unknown agent"],
  }],
});
