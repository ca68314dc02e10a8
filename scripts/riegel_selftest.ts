import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { scratchFolder, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { join } from "#kit/util/path.ts";
import { PACKAGE, SOURCE_ROOT } from "./lib/source.ts";

const riegel = (cwd: string, ...args: string[]) =>
  spawnSync("node", [join(SOURCE_ROOT, "scripts/bin.js"), ...args], { cwd, encoding: "utf8" });

const OWN_LAUNCHER = { "harness/riegel": 'echo "own $*"; exit 7\n' };

selftest(import.meta, {
  "lists the scripts"() {
    const { stdout } = riegel(scratchFolder());
    assert.match(stdout, /^ {2}install +Installs[^]*^ {2}explain +Shows/m);
    assert.doesNotMatch(stdout, /_selftest|^ {2}(?:start|bench)/m);
  },
  "help takes a script's name": () =>
    assert.match(riegel(scratchFolder(), "help", "explain").stdout, /^usage: explain/m),
  "prints its version": () => assert.equal(riegel(scratchFolder(), "--version").stdout, `${PACKAGE.version}\n`),
  "names the nearest script"() {
    const { status, stderr } = riegel(scratchFolder(), "instal");
    assert.match(stderr, /"install"/);
    assert.equal(status, 2);
  },
  "hands over to the project's own launcher, from a subfolder too"() {
    const { status, stdout } = riegel(join(scratchProject(OWN_LAUNCHER).root, "src"), "log", "--json");
    assert.deepEqual([stdout, status], ["own log --json\n", 7]);
  },
  "repairs with its own copy, whatever tsconfig.json the project has"() {
    const { root } = scratchProject({ ...OWN_LAUNCHER, "tsconfig.json": '{"extends": "./gone.json"}' });
    assert.match(riegel(root, "repair").stdout, /^restored harness\/riegel$/m);
  },
});
