import { PRIVATE, telemetrySelftest } from "../../lib/testing/telemetry_cases.ts";
import { hook } from "./plan_progress.ts";

const plan = (mark: string): Record<string, string> => ({
  "plans/a/plan.md":
    `---\r\nstatus: In progress\r\n---\r\n## Acceptance\r\n- [ ] a\r\n## Phases\r\n- [x] ${PRIVATE}\r\n- [${mark}] b\r\n`,
});

telemetrySelftest(import.meta, hook, {
  "only changes are recorded": [
    [({ write }) => write(plan(" ")), ["Stop"], ["Stop"], ({ write }) => write(plan("X")), ["Stop"]],
    { plan: "a", status: "in_progress", phases: 2, done: 1 },
    { done: 2 },
  ],
  "phase files": [[
    ({ write }) =>
      write({
        "plans/b/plan.md": "# B",
        "plans/b/phase-1.md": "---\nstatus: completed\n---\n",
        "plans/b/phases/phase-2.md": "- [ ] a",
      }),
    ["Stop"],
  ], { phases: 2, done: 1 }],
  "no plans": [[["Stop"]]],
});
