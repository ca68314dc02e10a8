import { guardSelftest } from "#kit/guard_cases.ts";
import { START, story } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./stale_instructions.ts";

const had = { "CLAUDE.md": "Start at `src/app.ts`. Name tests like `src/x_test.ts`.\n" };
const gone = { "src/app.ts": null };

guardSelftest(import.meta, hook, {
  warn: [
    story("gone before the session", {
      had,
      steps: [gone, (p) => p.commit()],
      end: START,
      says: "CLAUDE.md names src/app.ts",
    }),
    story("deleted by the session", { had, steps: [gone] }),
  ],
  pass: [
    story("an example that never was", { had, end: START }),
    story("it says so itself", { had: { "CLAUDE.md": "`src/app.ts` was removed." }, steps: [gone] }),
  ],
  sabotages: [{ edit: ["isInside(each, join(root, path))", "false"], breaks: ["deleted by the session"] }],
});
