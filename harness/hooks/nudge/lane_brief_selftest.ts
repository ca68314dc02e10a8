import { guardSelftest } from "#kit/guard_cases.ts";
import { hook } from "./lane_brief.ts";

const start = (agent_type: string, agent_id = "a"): Record<string, unknown> => ({
  hook_event_name: "SubagentStart",
  agent_type,
  agent_id,
});

guardSelftest(import.meta, hook, {
  files: { "harness/data/agent-lanes.jsonc": '{ "lanes": { "docs": ["docs/**"], "judge": [] } }' },
  warn: [
    { name: "a lane", call: start("p:docs"), says: "only docs/**" },
    { name: "a second agent", before: (_, send) => send(start("judge", "b")), call: start("judge"), says: "nothing" },
  ],
  pass: [{ name: "no lane", call: start("coder", "c") }, {
    name: "a crowd leaves some of the budget",
    async before(_, send): Promise<void> {
      for (const id of "12345678") await send(start("docs", id));
    },
    call: start("docs"),
  }],
  sabotages: [{ edit: ["`lane ${agentId}`", '"lane"'], breaks: ["a second agent"] }],
});
