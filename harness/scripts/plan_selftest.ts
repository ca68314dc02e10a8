import assert from "node:assert/strict";
import { readText } from "#kit/fs/files.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { approved, PLAN, teamProject } from "../lib/testing/gate_samples.ts";
import { script } from "./plan.ts";

selftest(import.meta, {
  async "a new plan is the active one on its branch, and on no other"() {
    const project = teamProject();
    const { name } = JSON.parse((await project.run(script, "new", "Größe: ../a", "b", "--json")).out);
    assert.match(name, /^\d{6}-\d{4}-größe-a-b$/);
    const active = async (): Promise<string> => JSON.parse((await project.run(script, "show", "--json")).out).name;
    assert.equal(await active(), name);
    project.git("switch", "-qc", "other");
    assert.equal(await active(), "p");
  },
  async "completing a plan keeps it active and approved on its branch"() {
    const project = teamProject();
    approved(project);
    await project.run(script, "complete");
    assert.match(readText(`${project.root}/plans/p/plan.md`)!, /^status: completed$/m);
    assert.equal((await project.run(script, "show")).code, 0);
    project.git("switch", "-qc", "other");
    assert.match((await project.run(script, "show")).err, /no plan is in progress/);
  },
  async "a later edit voids the approval, and the file is named"() {
    const project = teamProject({ "plans/p/phase-1.md": "a\n" });
    approved(project);
    project.write({ "plans/p/phase-1.md": "b\n", "plans/p/plan.md": PLAN.replace("[ ]", "[x]") });
    const { code, out } = await project.run(script, "show");
    assert.deepEqual([code, out.split(": ")[1]], [1, "plans/p/phase-1.md changed after the approval\n"]);
  },
  async "needs a known verb, and a title"() {
    for (const args of [["nwe"], ["new"], ["new", "?"], ["show", "p"]]) {
      assert.equal((await teamProject().run(script, ...args)).code, 2);
    }
  },
});
