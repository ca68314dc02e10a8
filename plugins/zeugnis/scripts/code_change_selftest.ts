import assert from "node:assert/strict";
import { exists } from "#kit/fs/files.ts";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./code_change.ts";

const BROKEN = 'it("adds", () => { expect(add(1)); });\n';

selftest(import.meta, {
  async "looks at changed files only, writes nothing and does not block"() {
    const project = scratchProject({ "old.test.ts": BROKEN });
    project.commit();
    project.write({ "new.test.ts": BROKEN });
    const { code, out } = await project.run(script);
    assert.deepEqual([code, out.match(/^\S+:\d+/gm), exists(`${project.root}/analysis`)], [
      0,
      ["new.test.ts:1"],
      false,
    ]);
    assert.match((await project.run(script, "--base", "before-riegel")).out, /old.test.ts:1/);
  },
  async "says so when nothing was checked"() {
    const { code, out } = await scratchProject({ "notes.txt": "x" }).run(script);
    assert.deepEqual([code, /nothing was checked/.test(out)], [1, true]);
  },
});
