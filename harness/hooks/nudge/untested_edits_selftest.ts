import { guardSelftest } from "#kit/guard_cases.ts";
import { story } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./untested_edits.ts";

const had = { "package.json": '{ "scripts": { "test": "node --test" } }' };
const edit = { "src/a.ts": "export const a = 1;\n" };

guardSelftest(import.meta, hook, {
  warn: [
    story("tests ran only before", { had, steps: ["npm test", edit], says: ["src/a.ts", "`npm test`"] }),
    story("committed, and tests only looked at", {
      had,
      steps: [edit, "cat test/a.ts; git add test; npm ci", (p) => p.commit()],
    }),
  ],
  pass: [
    ...["npm run test:unit | tail", "uv run python -m pytest -q", "harness/riegel verify"].map((run) =>
      story(run, { had, steps: [edit, run, { "README.md": "x" }] })
    ),
    story("the project's own check", {
      had: { "harness/data/checks.jsonc": '{ "checks": [{ "name": "a", "run": "./all.sh" }] }' },
      steps: [edit, "./all.sh"],
    }),
    story("a project without tests", { steps: [edit] }),
    story("a comment", { had, steps: [{ "src/app.ts": "// Why.\nexport {};\n" }] }),
    story("somebody else's edit", { had, steps: [(p) => p.write(edit), { "README.md": "x" }] }),
    story("a stop that a hook has put off", { had, steps: [edit], end: { stop_hook_active: true } }),
    story("agents still at work", {
      had,
      steps: [edit],
      end: { background_tasks: [{ type: "subagent", status: "running" }] },
    }),
  ],
  sabotages: [{ edit: ['"test", note', '"test", 0'], breaks: ["tests ran only before"] }],
});
