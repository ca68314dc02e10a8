import assert from "node:assert/strict";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./verbs.ts";

selftest(import.meta, {
  async "lists every script with its summary, and no selftest"() {
    const { out } = await scratchProject().run(script);
    assert.match(out, /^ {2}verify_install +Checks/m);
    assert.doesNotMatch(out, /_selftest|^ {2}\w+ *$/m);
  },
  async "says where the package's own scripts are"() {
    const { code, err } = await scratchProject().run(script, "build_local");
    assert.equal(code, 2);
    assert.match(err, /scripts\/bin\.js build_local/);
  },
  async "names the nearest script"() {
    const { code, err } = await scratchProject().run(script, "explian");
    assert.equal(code, 2);
    assert.match(err, /explain/);
  },
});
