import assert from "node:assert/strict";
import { exists } from "#kit/fs/files.ts";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./bench_audits.ts";

selftest(import.meta, {
  async "prints a row for each audit, and writes nothing into the repository"() {
    const project = scratchProject();
    const { out } = await project.run(script, ".", "--rounds", "1");
    assert.match(out, /^audit --base, small diff +\d/m);
    assert.deepEqual([out.match(/^\w+_.* \d+\.\d$/gm)?.length, exists(`${project.root}/analysis`)], [4, false]);
  },
});
