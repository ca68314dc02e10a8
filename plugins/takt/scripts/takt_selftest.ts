import assert from "node:assert/strict";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { DECLARATION } from "../lib/declaration.ts";
import { declared, REVIEW } from "../lib/testing/samples.ts";
import { script } from "./takt.ts";

const refuses = (files: Record<string, string>, args: string[], cause: RegExp) => async () => {
  const { code, err } = await scratchProject(files).run(script, ...args);
  assert.equal(code, 1);
  assert.match(err, cause);
};

selftest(import.meta, {
  "mark opens a plain beat, for this run alone and unseen by git": async () => {
    const project = scratchProject(declared({ require: "built" }, { runId: "r1" }));
    assert.match(
      (await project.run(script, "status")).out,
      /closed {2}ui \(\*\.tsx\): \.takt\/r1\/built does not exist/,
    );
    assert.equal((await project.run(script, "mark", "built")).code, 0);
    assert.equal(JSON.parse((await project.run(script, "status", "--json")).out).beats[0].open, true);
    assert.doesNotMatch(project.git("status", "--porcelain"), /\.takt\//);
    project.write(declared({ require: "built" }, { runId: "r2" }));
    assert.match((await project.run(script)).out, /closed/);
  },
  "status without a declaration": async () => assert.match((await scratchProject().run(script)).out, /inert/),
  "a step's marker": refuses(declared({}, { steps: [REVIEW] }), ["mark", "reviewed"], /when design:review has left/),
  "a document": refuses(declared({ require: "docs/brief.md" }), ["mark", "docs/brief.md"], /no plain marker/),
  "a file of the project's": refuses({ ...declared({ require: "NOTES" }), NOTES: "x" }, ["mark", "NOTES"], /left as/),
  "a misspelt marker": refuses(declared(), ["mark", "reviewd"], /did you mean ".takt\/reviewed"/),
  "a broken declaration": refuses({ [DECLARATION]: "```json\n[\n```" }, ["status"], /line \d/),
});
