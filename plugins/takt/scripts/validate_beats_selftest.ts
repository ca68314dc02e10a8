import assert from "node:assert/strict";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { DECLARATION } from "../lib/declaration.ts";
import { declared, REVIEW, textOf, UI } from "../lib/testing/samples.ts";
import { script } from "./validate_beats.ts";

const gives = (code: number, says: RegExp, files: Record<string, string>, ...args: string[]) => async () => {
  const result = await scratchProject({ "src/App.tsx": "x", ...files }).run(script, ...args);
  assert.match(result.out + result.err, says);
  assert.equal(result.code, code);
};
const gate = (id: string, require: string) => ({ id, tools: ["Skill"], skills: [id], require });
const step = (marker: string, after: string | string[]) => ({ marker, after, evidence: { path: `${marker}.md` } });
const ring = (after: string[]) =>
  declared({}, { beats: [gate("a", "B"), gate("b", "A")], steps: [step("A", after), step("B", "b")] });
const STEPS = { steps: [REVIEW] };

selftest(import.meta, {
  "a sound declaration": gives(0, /^Valid.*warnings: 0/, declared({}, STEPS), "--strict"),
  "a draft": gives(0, /^Valid/, { "draft.md": textOf({ beats: [UI], ...STEPS }) }, "draft.md"),
  "a cycle": gives(1, /:6: error: "a" can never open: a waits for b waits for a/, ring(["a"])),
  "a cycle with a way round it": gives(0, /^Valid/, ring(["a", "c"])),
  "a beat on its own producer": gives(
    1,
    /ui waits for ui/,
    declared({ tools: ["Write", "Skill"], skills: "review" }, STEPS),
  ),
  "a cycle through documents": gives(
    1,
    /a waits for b/,
    declared({}, {
      beats: [{ id: "a", paths: "a.md", require: "b.md" }, { id: "b", paths: "b.md", require: "a.md" }],
    }),
  ),
  "a document that is looked for in the run": gives(
    1,
    /write \.\/docs\/a.md/,
    declared({ require: "docs/a.md" }, { runId: "r" }),
  ),
  "a step that writes elsewhere": gives(1, /the step's marker is/, declared({ require: "reviewed" }, STEPS)),
  "a marker without a step": gives(1, /warning: .* no step produces/, declared(), "--strict"),
  "braces": gives(1, /braces/, declared({ paths: "*.{tsx,jsx}" }, STEPS)),
  "a folder": gives(1, /write src\/\*/, declared({ paths: "src" }, STEPS)),
  "a glob without a file yet": gives(0, /warning: .*matches no file/, declared({ paths: "*.vue" }, STEPS)),
  "skills that no tool reaches": gives(1, /neither Skill/, declared({ skills: "x" }, STEPS)),
  "a misspelt key": gives(0, /did you mean "freshAgainst"/, declared({ freshAgaints: "*" }, STEPS)),
  "no declaration": gives(2, /no such file/, {}),
  "a broken one": gives(2, /line 1/, { [DECLARATION]: "x" }),
});
