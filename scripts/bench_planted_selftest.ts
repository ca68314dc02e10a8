import assert from "node:assert/strict";
import { scratchFolder, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./bench_planted.ts";
import { buildTree, writeTree } from "./lib/build/dist.ts";

selftest(import.meta, {
  async "counts a defect that is found and one that is not, and leaves the repository as it was"() {
    const project = scratchProject({
      "src/a.js": 'import { b } from "./b.js";\nb();\n',
      "src/b.js": "export const b = () => {};\n",
      "src/c.js": "export class C extends Unknown {\n  a() { this.run(); }\n}\n",
    });
    project.commit();
    const built = scratchFolder();
    writeTree(built, (await buildTree()).tree);
    const { out } = await project.run(
      script,
      ".",
      "--each",
      "1",
      "--audit",
      `${built}/plugins/zeugnis/scripts/audit.js`,
    );
    assert.deepEqual([out, project.git("status", "--short")], [
      "invented file: 1 of 1\ninvented method: 0 of 1\nall: 1 of 2\n",
      "",
    ]);
  },
});
