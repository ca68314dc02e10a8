import { PRIVATE, ran, telemetrySelftest } from "../../lib/testing/telemetry_cases.ts";
import { hook } from "./test_run.ts";

telemetrySelftest(import.meta, hook, {
  "passing": [[ran(`cd src && npx vitest run ${PRIVATE} 2>&1`)], { runner: "vitest", outcome: "passed", ms: 12 }],
  "failing": [[ran("python -m pytest -q", "PostToolUseFailure", { error: PRIVATE })], {
    runner: "pytest",
    outcome: "failed",
  }],
  "a pipe or a fallback hides the status": [[ran("npm test | tail -3"), ran("cargo test || true")], {
    runner: "npm test",
    outcome: "unknown",
  }, { outcome: "unknown" }],
  "a later step may be what failed": [[ran("go test ./... && git push", "PostToolUseFailure")], { outcome: "unknown" }],
  "a mention is no run": [[
    ran("echo npm test; ls test; test -f a; npm install jest; git checkout test; pytest --version"),
  ]],
});
