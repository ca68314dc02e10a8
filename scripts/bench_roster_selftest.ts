import assert from "node:assert/strict";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./bench_roster.ts";

selftest(import.meta, {
  async "prints the time, once every drift is right"() {
    const { out, err } = await scratchProject().run(script, "--domains", "3");
    assert.match(out, /^3 domains: \d+\.\d\d s, \d+ x bare node/, err);
  },
  "a bad count is refused": async () => assert.equal((await scratchProject().run(script, "--domains", "0")).code, 2),
});
