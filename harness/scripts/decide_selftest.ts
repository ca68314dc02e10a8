import assert from "node:assert/strict";
import { projectAt } from "#kit/project/project.ts";
import { readTraceFile, traceFiles, type TraceRecord } from "#kit/project/trace.ts";
import { type Scratch, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./decide.ts";

const traced = ({ root }: Scratch): TraceRecord[] =>
  traceFiles(projectAt(root)).flatMap((file) => readTraceFile(file).records);

selftest(import.meta, {
  async "traces the decision"() {
    const project = scratchProject();
    await project.run(script, "SQLite:", "no\nserver", "--about", "db.ts");
    const [{ event, note, target, actor }] = traced(project);
    assert.deepEqual([event, note, target, actor], ["DEC", "SQLite: no server", "db.ts", "user:tester"]);
  },
  async "masks a secret"() {
    const project = scratchProject();
    const { out } = await project.run(script, "use postgres://app:s3cr3tpw9@db/x", "--json");
    assert.doesNotMatch(out + traced(project)[0].note, /s3cr3tpw9/);
  },
  async "refuses an empty decision, and one that would be cut"() {
    const project = scratchProject();
    for (const args of [[], [" "], ["word ".repeat(400)]]) assert.equal((await project.run(script, ...args)).code, 2);
    assert.deepEqual(traced(project), []);
  },
});
