import assert from "node:assert/strict";
import { filesBelow, readText } from "#kit/fs/files.ts";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./run.ts";

selftest(import.meta, {
  async "it ends as the command does, and says so last"() {
    const { code, err } = await scratchProject().run(script, "sh", "-c", "exit 3");
    assert.deepEqual([code, err.trim().endsWith(" 3")], [3, true]);
  },
  async "a single operand is a line for the shell, and several stay words"() {
    const project = scratchProject();
    await project.run(script, "echo a > line.txt");
    await project.run(script, "touch", "a > b");
    assert.equal(readText(`${project.root}/line.txt`), "a\n");
    assert.ok(filesBelow(project.root).includes("a > b"));
  },
});
