import assert from "node:assert/strict";
import { exists } from "#kit/fs/files.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { readArtifact } from "../lib/gate/artifacts.ts";
import { contentAt, hashOf } from "../lib/gate/content_hash.ts";
import { filesOnDisk } from "../lib/gate/plan_files.ts";
import { reviewed, teamProject } from "../lib/testing/gate_samples.ts";
import { script } from "./review_decision.ts";

selftest(import.meta, {
  async "records the verdict for this content, in place of an earlier one in YAML"() {
    const project = teamProject({ "plans/p/artifacts/review-decision.yaml": "verdict: PASS\n" });
    await project.run(script, "--verdict", "blocked", "--rationale", "No test");
    const { verdict, content_hash, reviewer } = readArtifact(filesOnDisk(project.root), "p", "review-decision")!;
    assert.deepEqual([verdict, content_hash, reviewer], [
      "BLOCKED",
      hashOf(contentAt(project.root, "HEAD")!),
      "user:tester",
    ]);
    assert.ok(!exists(`${project.root}/plans/p/artifacts/review-decision.yaml`));
  },
  async "an agent's verdict does not displace a human's objection, whatever it says"() {
    const project = teamProject();
    reviewed(project, "BLOCKED");
    project.env.CLAUDE_CODE_SESSION_ID = "s";
    for (const verdict of ["PASS", "PASS_WITH_RISK", "BLOCKED"]) {
      await project.run(script, "--verdict", verdict, "--rationale", "x");
      assert.equal(readArtifact(filesOnDisk(project.root), "p", "review-decision")!.source, "human", verdict);
    }
  },
  async "needs a known verdict and a rationale"() {
    for (const args of [["--rationale", "x"], ["--verdict", "PASS"], ["--verdict", "OK", "--rationale", "x"]]) {
      assert.equal((await teamProject().run(script, ...args)).code, 2);
    }
  },
  async "writes only into a plan that exists"() {
    assert.match(
      (await teamProject().run(script, "--verdict", "PASS", "--rationale", "x", "--plan", "..")).err,
      /unknown plan/,
    );
  },
});
