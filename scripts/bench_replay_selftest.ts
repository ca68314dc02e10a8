import assert from "node:assert/strict";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./bench_replay.ts";

selftest(import.meta, {
  async "prints the time, once every call has been judged"() {
    const { out, err } = await scratchProject().run(script, "--calls", "3");
    assert.match(out, /^3 calls: \d+\.\d s, \d+\.\d x one call/, err);
  },
  "a bad count is refused": async () => assert.equal((await scratchProject().run(script, "--calls", "0")).code, 2),
});
