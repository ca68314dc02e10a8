import assert from "node:assert/strict";
import process from "node:process";
import { isInside } from "#kit/fs/real_path.ts";
import { isInstalledAt } from "#kit/project/project.ts";
import { scratchFolder, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./start.ts";

selftest(import.meta, {
  async "shows the verdicts in a scratch project, and again when that is named"() {
    const scratch = scratchProject();
    const temporary = scratchFolder();
    Object.assign(scratch.env, { PATH: process.env.PATH, TMPDIR: temporary });
    const { code, out } = await scratch.run(script);
    assert.match(out, /denied +git reset --hard[^]*passed +git log[^]*npm start -- <project>/);
    const demo = /^Installing Riegel \S+ in (.*)/.exec(out)![1];
    assert.ok(code === 0 && isInside(demo, temporary) && isInstalledAt(demo));
    assert.equal(scratch.git("status", "--porcelain"), "");
    assert.match((await scratch.run(script, demo)).out, /up to date[^]*denied +git reset --hard/);
  },
  async "refuses a project that does not exist"() {
    assert.match((await scratchProject().run(script, "nowhere")).err, /no such folder/);
  },
  "has no dry run without a project": async () =>
    assert.equal((await scratchProject().run(script, "--dry-run")).code, 2),
});
