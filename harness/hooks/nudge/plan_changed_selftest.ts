import { guardSelftest, tool } from "#kit/guard_cases.ts";
import { approved, PLAN } from "../../lib/testing/gate_samples.ts";
import { AFTER, story } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./plan_changed.ts";

const path = "plans/p/plan.md";
const had = { [path]: PLAN };

guardSelftest(import.meta, hook, {
  warn: [
    story("at the stop", { had, steps: [approved, { [path]: `${PLAN}more\n` }], says: path }),
    story("at the write", {
      had,
      steps: [approved, { [path]: `${PLAN}more\n` }],
      end: tool("Write", { file_path: path }, AFTER),
    }),
  ],
  pass: [
    story("a box ticked", { had, steps: [approved, { [path]: PLAN.replace("[ ]", "[x]") }] }),
    story("never approved", { had, steps: [{ [path]: `${PLAN}more\n` }] }),
    story("approved afterwards", { had, steps: [{ [path]: `${PLAN}more\n` }, approved] }),
  ],
  sabotages: [{ edit: [".hasOutgrownApproval(root, name)", ""], breaks: ["a box ticked"] }],
});
