import assert from "node:assert/strict";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./bench_undo.ts";

selftest(import.meta, {
  async "prints each row, once the background has taken its copies"() {
    const { out, err } = await scratchProject().run(script, "--files", "3", "--rounds", "1");
    assert.match(out, /^make, with copies +\d+ ms {2}\d+\.\d\d x cc-safety-net\nits copy/m, err);
  },
  "a bad count is refused": async () => assert.equal((await scratchProject().run(script, "--files", "0")).code, 2),
});
