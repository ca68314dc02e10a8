import { PRIVATE, ran, telemetrySelftest } from "../../lib/testing/telemetry_cases.ts";
import { hook } from "./hook_latency.ts";

const calls = [..."abcdefgh"].map((tool_use_id) => ran(PRIVATE, "PreToolUse", { tool_use_id }));

telemetrySelftest(import.meta, hook, {
  "every rare event": [[["Stop"], ["Stop"]], { on: "Stop", sample: 1 }, { on: "Stop" }],
  "one in eight tool calls": [calls, { on: "PreToolUse", sample: 8 }],
});
