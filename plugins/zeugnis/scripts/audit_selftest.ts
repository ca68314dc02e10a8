import assert from "node:assert/strict";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./audit.ts";

selftest(import.meta, {
  async "prints each finding with its place, says what it has examined, and leaves git clean"() {
    const project = scratchProject({
      "a.test.js": 'it("adds", () => { expect(add()); });\n',
      "b.js": 'import "./gone.js";\n',
    });
    project.commit();
    const { code, out } = await project.run(script, "--offline", "--fail-on", "high");
    assert.match(
      out,
      /^a.test.js:1 High missing-matcher[^]*^b.js:1 High missing-module[^]*examined tests: 1\n2 confirmed\n$/m,
    );
    assert.deepEqual([code, project.git("status", "--short")], [1, ""]);
  },
  async "code that it cannot read is not clean"() {
    const { code, out } = await scratchProject({ "A.java": "class A {}" }).run(
      script,
      "--offline",
      "--fail-on-unchecked",
    );
    assert.deepEqual([code, /not checked: A.java: Java source/.test(out)], [1, true]);
  },
  async "refuses a base that git does not know, and a baseline that is not there"() {
    const project = scratchProject();
    const { code, err } = await project.run(script, "--offline", "--base", "nowhere");
    assert.deepEqual([code, /no such branch or commit/.test(err)], [2, true]);
    assert.match((await project.run(script, "--offline", "--sarif", ".")).err, /is a folder/);
    assert.equal((await project.run(script, "--offline", "--sarif", "--json")).code, 2);
    assert.match((await project.run(script, "--offline", "--baseline", "b.json")).err, /b.json: no such file/);
  },
});
