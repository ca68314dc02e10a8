import { PRIVATE, telemetrySelftest } from "../../lib/testing/telemetry_cases.ts";
import { hook } from "./instructions_loaded.ts";

telemetrySelftest(import.meta, hook, {
  "a file of the project": [[({ write }) => write({ "a/CLAUDE.md": PRIVATE }), ["InstructionsLoaded", {
    file_path: "$ROOT/a/CLAUDE.md",
    memory_type: "Project",
    load_reason: "nested_traversal",
  }]], { path: "a/CLAUDE.md", scope: "Project", reason: "nested_traversal", bytes: PRIVATE.length }],
  "no file": [[["InstructionsLoaded"]]],
});
