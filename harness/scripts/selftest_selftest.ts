import assert from "node:assert/strict";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script, tally } from "./selftest.ts";

selftest(import.meta, {
  async "runs only the named selftest"() {
    const { code, out } = await scratchProject().run(script, "verbs_selftest");
    assert.match(out, /^ok +verbs \((\d+)\)\n\1 passed, 0 failed\n$/);
    assert.equal(code, 0);
  },
  async "names the nearest selftest"() {
    const { code, err } = await scratchProject().run(script, "vrebs");
    assert.equal(code, 2);
    assert.match(err, /verbs/);
  },
  "counts failed cases": () => assert.deepEqual(tally(false, "FAIL a\n3 passed, 2 failed"), { passed: 3, failed: 2 }),
  "fails one that ends without its count": () => assert.deepEqual(tally(true, ""), { passed: 0, failed: 1 }),
  "fails one that crashes after its count": () => assert.equal(tally(false, "3 passed, 0 failed").failed, 1),
});
