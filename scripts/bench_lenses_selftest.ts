import assert from "node:assert/strict";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./bench_lenses.ts";

selftest(import.meta, {
  async "prints the time and memory of both runs"() {
    const { out, err } = await scratchProject().run(script, "--records", "100");
    assert.match(out + err, /^1\d\d records.*\nonly parsing: .* MB\nall lenses: .* MB\n$/);
  },
});
