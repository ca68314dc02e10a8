import assert from "node:assert/strict";
import { readText } from "#kit/fs/files.ts";
import { scratchFolder, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { forward } from "./rig.ts";

function run(cwd: string, ...args: string[]): [number, string] {
  let said = "";
  return [forward(args, { cwd, env: {}, out: (text) => said += text, err: (text) => said += text }), said];
}

selftest(import.meta, {
  "passes the arguments on from a subfolder, and the exit code back"() {
    const { root } = scratchProject({ "harness/riegel": 'printf "%s|" "$@" > given; exit 3\n' });
    assert.equal(run(`${root}/src`, "plan", "new", "a; b")[0], 3);
    assert.equal(readText(`${root}/src/given`), "plan|new|a; b|");
  },
  "does not reach the human's scripts": () => assert.equal(run(scratchProject().root, "plan_approval")[0], 2),
  "says so where there is no install": () => assert.match(run(scratchFolder(), "status")[1], /not installed/),
});
