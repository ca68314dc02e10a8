import assert from "node:assert/strict";
import { projectAt } from "#kit/project/project.ts";
import type { Scratch } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { runningCalls } from "#kit/project/open_calls.ts";
import { PLAN, teamProject } from "../lib/testing/gate_samples.ts";
import { script } from "./plan_approval.ts";

function approve(project: Scratch, user = "reviewer@EXAMPLE.com", ...more: string[]) {
  project.env.HARNESS_USER = user;
  return project.run(script, "--verdict", "APPROVED", "--rationale", "Sound", "--json", ...more);
}

const hashOf = async (files: Record<string, string>): Promise<string> =>
  JSON.parse((await approve(teamProject(files))).out).plan_hash;

selftest(import.meta, {
  async "gives the reference's hash, however the plan is saved"() {
    for (
      const text of [
        PLAN,
        `\ufeff${PLAN.replaceAll("\n", "\r\n")}`,
        PLAN.replace("[ ]", "[x]").replace("status: in_progress", 'Status: "In Progress" # now'),
      ]
    ) {
      assert.equal(await hashOf({ "plans/p/plan.md": text }), "32d19a7522f6");
    }
  },
  async "takes in the phase files, the graph and a second list of phases"() {
    const more = [{ "plans/p/phase-1.md": "a" }, { "plans/p/phases/phase-2.md": "a" }, {
      "plans/p/plan-graph.yaml": "a",
    }, { "plans/p/plan.md": `${PLAN}## Phases\nz\n` }];
    for (const files of more as Record<string, string | undefined>[]) {
      assert.notEqual(await hashOf(files as Record<string, string>), "32d19a7522f6");
    }
  },
  async "under team, refuses a stranger and the author"() {
    assert.match((await approve(teamProject(), "other")).err, /not among the reviewers/);
    assert.match((await approve(teamProject(), "Tester", "--author", "other")).err, /the plan's author/);
  },
  async "lets the author approve under solo, or where the team allows it"() {
    assert.equal((await approve(teamProject({ "harness/data/project.jsonc": "{}" }), "tester")).code, 0);
    const team = '{ "reviewers": ["tester"], "allow_self_review": true }';
    assert.equal((await approve(teamProject({ "harness/data/team.jsonc": team }), "tester")).code, 0);
  },
  async "takes the author from git when the plan names none"() {
    const project = teamProject({ "plans/p/plan.md": "# T\n" });
    assert.equal(
      JSON.parse((await approve(project, undefined, "--plan", "plans/p/")).out).author,
      `user:${project.git("log", "-1", "--format=%ae").trim()}`,
    );
  },
  async "refuses inside an agent's running call"() {
    const project = teamProject();
    runningCalls.replace(projectAt(project.root), "call", {
      v: 1,
      session: "s",
      trace: { count: 0, size: 0 },
    });
    project.env.CLAUDE_CODE_SESSION_ID = "s";
    assert.match((await approve(project)).err, /Only a human/);
  },
});
