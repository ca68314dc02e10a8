import assert from "node:assert/strict";
import { renameSync, symlinkSync } from "node:fs";
import { filesBelow, readText, statOf } from "#kit/fs/files.ts";
import { stateOf } from "#kit/project/file_state.ts";
import { earlierTrips } from "#kit/project/held_changes.ts";
import { projectAt } from "#kit/project/project.ts";
import { type Scratch, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { join } from "#kit/util/path.ts";
import { script } from "./repair.ts";

const DISPATCH = "harness/hooks/dispatch.js";
const SETTINGS = "harness/data/harness-hooks.jsonc";

const textOf = ({ root }: Scratch, path: string) => readText(join(root, path));

selftest(import.meta, {
  async "restores a changed file, removes an added one, and keeps what was there"() {
    const scratch = scratchProject({ [DISPATCH]: "broken", "harness/extra.js": "added" });
    const { displaced } = JSON.parse((await scratch.run(script, "--json")).out);
    assert.deepEqual([textOf(scratch, DISPATCH), textOf(scratch, "harness/extra.js")], ["// dispatcher\n", undefined]);
    assert.deepEqual(filesBelow(displaced).map((path) => readText(join(displaced, path))), ["added", "broken"]);
    assert.equal((await scratch.run(script)).out, "Nothing to repair.\n");
  },
  async "never writes bytes that the manifest does not hold"() {
    const scratch = scratchProject({ [DISPATCH]: "committed" });
    scratch.commit();
    scratch.write({ [DISPATCH]: "broken" });
    const { code, out } = await scratch.run(script);
    assert.match(out, /NOT repaired: harness\/hooks\/dispatch\.js/);
    assert.deepEqual([code, textOf(scratch, DISPATCH)], [1, "broken"]);
  },
  async "puts a folder back that a link stands in for"() {
    const scratch = scratchProject();
    renameSync(join(scratch.root, "harness/hooks"), join(scratch.root, "elsewhere"));
    symlinkSync("../elsewhere", join(scratch.root, "harness/hooks"));
    await scratch.run(script);
    assert.ok(statOf(join(scratch.root, "harness/hooks"), false)?.isDirectory());
    assert.deepEqual([DISPATCH, "elsewhere/dispatch.js"].map((path) => textOf(scratch, path)?.[0]), ["/", "/"]);
  },
  async "restores the registration and keeps the other settings"() {
    const scratch = scratchProject({ ".claude/settings.json": '{"model": "opus"}' });
    await scratch.run(script);
    assert.deepEqual(Object.keys(JSON.parse(textOf(scratch, ".claude/settings.json")!)), ["model", "hooks"]);
  },
  async "leaves the user's edit of a setting alone"() {
    const scratch = scratchProject({ [SETTINGS]: '{"version": 1}' });
    assert.match((await scratch.run(script)).out, /left harness\/data\/harness-hooks\.jsonc alone/);
    assert.equal(textOf(scratch, SETTINGS), '{"version": 1}');
  },
  async "takes a setting back to what it was before a trip"() {
    const scratch = scratchProject({ [SETTINGS]: "// the team's\n" });
    const { root } = scratch;
    const path = join(root, SETTINGS);
    const before = stateOf(path);
    scratch.commit();
    scratch.write({ [SETTINGS]: "// an agent's\n" });
    earlierTrips.replace(projectAt(root), "t", { v: 1, root, changes: [{ path, before, after: stateOf(path) }] });
    assert.deepEqual([(await scratch.run(script)).code, textOf(scratch, SETTINGS)], [0, "// the team's\n"]);
  },
});
