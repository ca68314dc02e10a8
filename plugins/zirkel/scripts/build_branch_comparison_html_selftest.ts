import assert from "node:assert/strict";
import { readText } from "#kit/fs/files.ts";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./build_branch_comparison_html.ts";

function drawn(...scores: number[][]) {
  const branches = scores.map(([feasibility, impact, risk], index) => ({
    name: `b${index}`,
    feasibility,
    impact,
    risk,
  }));
  const state = { run_id: "r", raw_task: "t", phase: "Explore", explore_ran: true, explore: { branches } };
  return scratchProject({ ".compass/runs/r/state.json": JSON.stringify(state) }).run(script);
}

selftest(import.meta, {
  async "says when a branch wins only because it is riskier"() {
    assert.match(readText((await drawn([8, 8, 1], [8, 8, 10])).out.trim())!, /b1&#34; wins only because it is riskier/);
    assert.doesNotMatch(readText((await drawn([9, 9, 5], [8, 8, 1])).out.trim())!, /riskier/);
  },
  "draws no invalid run": async () =>
    assert.match((await drawn([11, 1, 1])).err, /state.json: explore.branches.0.feasibility/),
});
