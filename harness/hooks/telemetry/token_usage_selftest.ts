import { PRIVATE, said, telemetrySelftest } from "../../lib/testing/telemetry_cases.ts";
import { hook } from "./token_usage.ts";

const at = { transcript_path: "$ROOT/s.jsonl" };
const block = { type: "text", text: PRIVATE };
const used = (input_tokens: number, output_tokens: number): object => ({
  m: { input_tokens, output_tokens, cache_read_input_tokens: 0, cache_creation_input_tokens: 0 },
});
const first = said("a", block, 1);

telemetrySelftest(import.meta, hook, {
  "a message counts once, even across two readings, and nothing is read twice": [
    [
      ({ write }) => write({ "s.jsonl": first }),
      ["Stop", at],
      ({ write }) => write({ "s.jsonl": said("z", block, 1) + said("a", block) + "torn\n" + said("b", block) }),
      ["Stop", at],
      ["Stop", at],
    ],
    { models: used(100, 1) },
    { models: used(200, 14) },
  ],
  "a subagent without a stop is counted at the end": [[({ write }) => write({ "s/subagents/agent-x.jsonl": first }), [
    "SessionEnd",
    at,
  ]], { agent: "x", models: used(100, 1) }],
  "no transcript, no record": [[["Stop", at]]],
});
