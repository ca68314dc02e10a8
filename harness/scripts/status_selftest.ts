import assert from "node:assert/strict";
import { selftest } from "#kit/testing/selftest.ts";
import { teamProject, verified } from "../lib/testing/gate_samples.ts";
import { script } from "./status.ts";

selftest(import.meta, {
  async "shows the plan, and what blocks each stage"() {
    const project = teamProject();
    verified(project);
    const { code, out } = await project.run(script);
    assert.equal(code, 0);
    assert.match(out, /^plan +plans\/p\/plan.md, in_progress$/m);
    assert.match(out, /^push +open\npr +blocked: lacks review-decision, plan-approval$/m);
    assert.ok(out.split("\n").length < 24);
  },
  async "judges a push by the last commit, and a release by the files on disk"() {
    const project = teamProject();
    verified(project);
    project.write({ "src/app.ts": "changed" });
    assert.match((await project.run(script)).out, /^push +open$[^]*^ship +blocked: lacks verification/m);
  },
  async "says what it could not read"() {
    const { code, out } = await teamProject({ "plans/p/artifacts/verification.json": "[" }).run(script);
    assert.deepEqual([code, /not read: plans\/p\/artifacts\/verification.json/.test(out)], [1, true]);
  },
});
