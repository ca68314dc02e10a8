import assert from "node:assert/strict";
import { filesBelow, readText } from "#kit/fs/files.ts";
import { scratchFolder, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { join } from "#kit/util/path.ts";
import { script } from "./build.ts";
import { pluginNames, SOURCE_ROOT, sourceFiles } from "./lib/source.ts";

selftest(import.meta, {
  async "mirrors the source as a marketplace, with no path of this machine in it"() {
    const out = join(scratchFolder(), "dist");
    assert.equal((await scratchProject().run(script, "--out", out)).code, 0);
    const built = filesBelow(out);
    for (const path of sourceFiles("harness").filter((each) => !each.startsWith("harness/lib/"))) {
      assert.ok(built.includes(path.replace(/(?<!\.d)\.ts$/, ".js")), path);
    }
    const { plugins } = JSON.parse(readText(join(out, ".claude-plugin/marketplace.json"))!);
    assert.deepEqual(plugins.map(({ name }: { name: string }) => name), [...pluginNames(), "guards"]);
    assert.deepEqual(built.filter((path) => readText(join(out, path))!.includes(`${SOURCE_ROOT}/scripts`)), []);
    assert.match(readText(join(out, "harness/lib/NOTICES.txt"))!, /^zod \d/m);
  },
  async "never builds over a folder that it is given"() {
    const scratch = scratchProject();
    assert.match((await scratch.run(script, "--out", "src")).err, /exists already/);
    assert.equal(scratch.git("status", "--porcelain"), "");
  },
});
