import assert from "node:assert/strict";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./trust.ts";

selftest(import.meta, {
  async "without an install of the user's own, it says how to get one"() {
    const { code, err } = await scratchProject().run(script);
    assert.deepEqual([code, /install --user/.test(err)], [1, true]);
  },
});
