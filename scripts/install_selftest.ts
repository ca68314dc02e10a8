import assert from "node:assert/strict";
import process from "node:process";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./install.ts";

function unguarded(files: Record<string, string> = {}) {
  const scratch = scratchProject();
  scratch.git("switch", "-q", "before-riegel");
  scratch.write(files);
  scratch.env.PATH = process.env.PATH;
  return scratch;
}

selftest(import.meta, {
  async "installs into the current folder, proves it live and asks for a commit"() {
    const scratch = unguarded();
    const { code, out } = await scratch.run(script);
    assert.match(out, /denied +git reset --hard[^]*git add harness/);
    assert.equal(code, 0);
    assert.match((await scratch.run(script)).out, /^Riegel \S+ is up to date in .*\n$/);
  },
  async "fails when the registered hook cannot run"() {
    const scratch = unguarded();
    scratch.env.PATH = "/nonexistent";
    const { code, out } = await scratch.run(script);
    assert.match(out, /FAILED +git reset --hard/);
    assert.equal(code, 1);
  },
  async "refuses a harness/ that is not Riegel's"() {
    assert.match((await unguarded({ "harness/bench.py": "" }).run(script)).err, /not Riegel's\. Nothing was changed/);
  },
  async "names the nearest profile"() {
    const { code, err } = await unguarded().run(script, "--profile", "taem");
    assert.match(err, /"team"/);
    assert.equal(code, 2);
  },
});
