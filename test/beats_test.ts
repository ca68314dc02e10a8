// What arbeitsplan emits, takt enforces.
import { join } from "node:path";
import { expect, test } from "vitest";
import { sampleSpec } from "../plugins/arbeitsplan/lib/spec/sample.ts";
import { installedProject, launcher, REPO, send, write } from "./support/projects.ts";

test("compiled beats are valid, deny, and open on the real artifact and on the run's own marker", () => {
  const spec = sampleSpec();
  spec.problem.acceptance[0].check = "true";
  const root = installedProject({ "w.json": JSON.stringify(spec) });
  launcher(root, ["emit_beats", "w.json", "--write", "--plugins", join(REPO, "test/fixtures/beats")]);
  const waits = () =>
    [["Skill", { skill: "scaffold" }], ["Agent", { subagent_type: "arbeitsplan:referee" }], ["Skill", {
      skill: "arbeitsplan:arbeitsplan-run",
    }]]
      .map(([tool_name, tool_input]) => send(root, { tool_name, tool_input }).reason.includes("[beat_guard]"));
  expect(launcher(root, ["validate_beats"]).status).toBe(0);
  expect(waits()).toEqual([true, true, false]);
  write(root, { "analysis/survey/BRIEF.md": "# Brief\n" });
  const { workFolder } = JSON.parse(launcher(root, ["arbeitsplan", "open", "w.json"]).stdout);
  write(workFolder, { "build-1/src/app.ts": "a", "build-2/src/app.ts": "b" });
  launcher(root, ["arbeitsplan", "next"]);
  expect(waits()).toEqual([false, false, false]);
});
