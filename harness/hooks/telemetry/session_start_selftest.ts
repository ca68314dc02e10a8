import { telemetrySelftest } from "../../lib/testing/telemetry_cases.ts";
import { hook } from "./session_start.ts";

telemetrySelftest(import.meta, hook, {
  "a start names the actor and keeps the transcript's path": [[["SessionStart", {
    source: "resume",
    transcript_path: "/t/s.jsonl",
  }]], { actor: "user:tester", session: "s", source: "resume", branch: "main", transcript: "/t/s.jsonl" }],
});
