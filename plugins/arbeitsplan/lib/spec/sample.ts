/** A valid two-candidate spec, to start from. */
import type { Spec } from "./schema.ts";

export function sampleSpec(runId = "ap-2026-01-01-0a1b"): Spec {
  return {
    schemaVersion: "2",
    runId,
    problem: {
      statement: "Uploads fail for good on the first network error.",
      shape: "change",
      acceptance: [
        { id: "tests", criterion: "The tests pass.", check: "npm test" },
        { id: "bounded", criterion: "A failed upload is tried at most three times.", check: null },
      ],
    },
    writeScope: ["src/**"],
    refereeOwned: ["test/**"],
    budget: { totalDispatches: 6, wallClockMinutes: 30 },
    backend: { kind: "in-session", why: ["Two candidates need no more."], acknowledgedGaps: [] },
    phases: [{
      id: "build",
      kind: "fanout-redundant",
      pattern: "best-of-n",
      mode: "auto",
      writes: "worktree",
      agentType: "arbeitsplan:candidate",
      fanOut: 2,
      angles: ["the smallest change", "the clearest design"],
      requires: [],
      marker: "built",
    }, {
      id: "referee",
      kind: "fanout-blind",
      pattern: "blind-referee",
      mode: "auto",
      writes: "none",
      agentType: "arbeitsplan:referee",
      fanOut: 2,
      requires: ["built"],
      marker: "refereed",
    }],
  };
}
