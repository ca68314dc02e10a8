import assert from "node:assert/strict";
import type { Scratch } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { writeArtifact } from "../lib/gate/artifacts.ts";
import { contentAt, hashOf } from "../lib/gate/content_hash.ts";
import { approved, checksFile, PLAN, reviewed, teamProject, verified } from "../lib/testing/gate_samples.ts";
import { script } from "./gate.ts";

async function missing(project: Scratch, ...args: string[]): Promise<string> {
  const { code, out } = await project.run(script, ...args, "--json");
  const gaps: { evidence: string; why: string }[] = JSON.parse(out).missing;
  assert.equal(code, gaps.length ? 1 : 0);
  return gaps.map(({ evidence, why }) => `${evidence}: ${why}`).join("\n");
}

/** A pull request that changes `files`, and brings all the evidence. */
function pullRequest(files: Record<string, string>, reviewer?: string): Scratch {
  const project = teamProject(checksFile({ name: "test", run: "test ! -f broken" }));
  project.git("branch", "base");
  project.write(files);
  verified(project);
  reviewed(project);
  approved(project, reviewer);
  project.commit();
  return project;
}

const inCi = (project: Scratch): Promise<string> => missing(project, "--ci", "--base", "base");

selftest(import.meta, {
  async "lists all that a stage lacks"() {
    assert.match(await missing(teamProject(), "deploy"), /^verification: .*\nreview-decision: .*\nplan-approval: /);
    assert.equal(await missing(pullRequest({}), "deploy"), "");
  },
  async "a receipt with the right hash does not count when verify did not write it"() {
    const project = teamProject();
    const content_hash = hashOf(contentAt(project.root, "HEAD")!);
    writeArtifact(project.root, "p", "verification", { content_hash, checks: [{ name: "test", status: "PASS" }] });
    assert.match(await missing(project), /not written by verify/);
  },
  async "a review is void once the code changes, other files among the artifacts too"() {
    const project = pullRequest({});
    project.write({ "plans/p/artifacts/hidden.js": "x" });
    project.commit();
    assert.match(await missing(project, "pr"), /review-decision.json is for other content/);
  },
  async "reads the original's YAML"() {
    const project = teamProject({
      "plans/p/artifacts/plan-approval.yaml":
        "schema: plan-approval/v1\nplan: p\nplan_hash: 32d19a7522f6\nauthor: user:tester\nreviewer: user:reviewer@example.com/agent:x\nverdict: APPROVED\n",
      "plans/p/artifacts/review-decision.yaml":
        "\ufeffverdict: PASS\r\nreviewer: x\r\nrole: reviewer\r\nrationale: 12\r\n",
      "plans/p/artifacts/verification.yaml": "stage: push\nchecks:\n  - {name: unit, status: PASS}\nverdict: PASS\n",
    });
    assert.equal(
      await missing(project, "pr"),
      "verification: plans/p/artifacts/verification.yaml does not say what content it tested",
    );
  },
  async "damaged evidence is named, and opens nothing"() {
    const project = pullRequest({});
    project.write({ "plans/p/artifacts/plan-approval.json": '{ "verdict": ' });
    assert.match(
      await missing(project, "pr"),
      /^plan-approval: it could not be checked: plans\/p\/artifacts\/plan-approval.json: /,
    );
  },
  async "CI passes a sound pull request, and reruns the checks in place of its receipt"() {
    assert.equal(await inCi(pullRequest({ "src/b.ts": "" })), "");
    assert.match(await inCi(pullRequest({ broken: "" })), /test FAIL/);
  },
  async "CI finds the branch of a detached HEAD, or is told it"() {
    const project = pullRequest({ "plans/p/plan.md": PLAN.replace("status:", "branch: topic\nstatus:") });
    project.git("switch", "-q", "--detach");
    assert.equal(await inCi(project), "");
    project.git("branch", "-D", "topic");
    assert.match(await inCi(project), /is for the branch topic/);
    assert.equal(await missing(project, "--ci", "--base", "base", "--branch", "topic"), "");
  },
  async "what a condition requires, no other waives"() {
    const conditions = [
      { name: "small", when: { max_lines: 9 }, waives: ["review-decision", "plan-approval"] },
      { name: "schema", when: { any_path: ["db"] }, requires: ["review-decision"] },
    ];
    for (const [path, lacks] of [["src/b.ts", ""], ["db/1.sql", "review-decision: there is none"]]) {
      const project = teamProject({ "harness/data/stage-policy.jsonc": JSON.stringify({ conditions }) });
      project.git("branch", "-f", "main");
      project.write({ [path]: "x\n" });
      verified(project);
      project.commit();
      assert.equal(await missing(project, "pr"), lacks);
    }
  },
  async "a pull request cannot loosen its checks, policy, roster or profile"() {
    const loosened = {
      broken: "",
      ...checksFile({ name: "test", run: "true" }),
      "harness/data/stage-policy.jsonc": '{ "stages": { "merge": { "hard": false, "requires": [] } } }',
      "harness/data/team.jsonc": '{ "reviewers": ["friend"] }',
      "harness/data/project.jsonc": "{}",
    };
    assert.match(await inCi(pullRequest(loosened, "user:friend")), /test FAIL\nplan-approval: friend is not among/);
  },
  async "CI counts only committed evidence, and needs its base"() {
    const project = teamProject(checksFile({ name: "test", run: "true" }));
    reviewed(project);
    assert.match(await missing(project, "--ci", "--base", "HEAD"), /review-decision: there is none/);
    assert.match((await project.run(script, "--ci", "--base", "gone")).err, /does not have the base/);
    assert.equal((await project.run(script, "--ci")).code, 2);
  },
});
