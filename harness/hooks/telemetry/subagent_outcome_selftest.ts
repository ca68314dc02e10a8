import { PRIVATE, telemetrySelftest } from "../../lib/testing/telemetry_cases.ts";
import { hook } from "./subagent_outcome.ts";

const agent = { agent_id: "a1", agent_type: "Explore" };

telemetrySelftest(import.meta, hook, {
  "a start and an answer": [
    [["SubagentStart", agent], ["SubagentStop", { ...agent, last_assistant_message: PRIVATE }]],
    { agent: "a1", agent_type: "Explore", outcome: "started" },
    { outcome: "success" },
  ],
  "an API error": [[["StopFailure", agent]], { outcome: "api_error" }],
  "no answer is no success": [[["SubagentStop", agent]], { outcome: "unknown" }],
  "a compaction, and the main thread": [[["SubagentStop", { ...agent, agent_type: "" }], ["StopFailure", {
    agent_type: "main",
  }]]],
});
