import { PRIVATE, said, telemetrySelftest } from "../../lib/testing/telemetry_cases.ts";
import { hook } from "./session_summary.ts";

const at = { transcript_path: "$ROOT/s.jsonl" };
const text = said("a", { type: "text", text: PRIVATE }) +
  said("a", { type: "tool_use", name: "Bash", input: { command: PRIVATE } }) +
  said("b", { type: "tool_use", name: "Bash" }, 7, "2026-01-01T00:01:30Z");

telemetrySelftest(import.meta, hook, {
  "a stop sums up, an idle one adds nothing, and the end gives its reason": [
    [({ write }) => write({ "s.jsonl": text }), ["Stop", at], ["Stop", at], ["SessionEnd", { ...at, reason: "clear" }]],
    { ended: undefined, duration_s: 90, requests: 2, tools: { Bash: 2 } },
    { ended: "clear", requests: 2 },
  ],
  "without a transcript the counts are unknown, not zero": [[["SessionEnd", at]], {
    ended: "other",
    requests: undefined,
  }],
});
