import assert from "node:assert/strict";
import { ABSENT, stateOf } from "#kit/project/file_state.ts";
import { earlierTrips, openTrips } from "#kit/project/held_changes.ts";
import { runningCalls } from "#kit/project/open_calls.ts";
import { projectAt } from "#kit/project/project.ts";
import { projectSettings } from "#kit/project/project_settings.ts";
import { loadSettings } from "#kit/project/settings.ts";
import { readTraceFile, traceFiles } from "#kit/project/trace.ts";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { join } from "#kit/util/path.ts";
import { script } from "./accept_change.ts";

function tripped() {
  const scratch = scratchProject({ "harness/extra.js": "" });
  const project = projectAt(scratch.root);
  const path = join(scratch.root, "harness/extra.js");
  earlierTrips.replace(project, "t", {
    v: 1,
    root: scratch.root,
    changes: [{ path, before: ABSENT, after: stateOf(path) }],
  });
  return { scratch, project };
}

selftest(import.meta, {
  async "closes the trip and traces who did"() {
    const { scratch, project } = tripped();
    assert.equal((await scratch.run(script)).out, "Accepted the change to harness/extra.js\n");
    assert.deepEqual(openTrips(project), []);
    const [{ event, actor }] = readTraceFile(traceFiles(project)[0]).records;
    assert.deepEqual([event, actor], ["gate_override", "user:tester"]);
  },
  async "has nothing to accept once the file is put right"() {
    const { scratch, project } = tripped();
    scratch.git("clean", "-q", "-f", "harness");
    assert.match((await scratch.run(script)).out, /^Nothing is waiting/);
    assert.deepEqual(traceFiles(project), []);
  },
  async "accepts a change that is held, and one that no hook has seen yet"() {
    const scratch = scratchProject();
    const project = projectAt(scratch.root);
    await scratch.run(script);
    runningCalls.replace(project, "call", { v: 2, session: "s" });
    scratch.write({ "harness/data/project.jsonc": '{ "readable_files": [".env"] }' });
    assert.equal(loadSettings(project, projectSettings).value.readable_files, undefined);
    assert.equal((await scratch.run(script)).out, "Accepted the change to harness/data/project.jsonc\n");
    assert.deepEqual(loadSettings(project, projectSettings).value.readable_files, [".env"]);
  },
  async "refuses inside an agent's running call"() {
    const { scratch, project } = tripped();
    runningCalls.replace(project, "call", { v: 1, session: "s", trace: { count: 0, size: 0 } });
    scratch.env.CLAUDE_CODE_SESSION_ID = "s";
    assert.match((await scratch.run(script)).err, /Only a human/);
    assert.equal(openTrips(project).length, 1);
  },
});
