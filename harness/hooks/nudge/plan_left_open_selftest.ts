import { guardSelftest } from "#kit/guard_cases.ts";
import { PLAN } from "../../lib/testing/gate_samples.ts";
import { story } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./plan_left_open.ts";

const path = "plans/p/plan.md";
const DONE = PLAN.replace("[ ]", "[x]");

guardSelftest(import.meta, hook, {
  warn: [story("all ticked", { steps: [{ [path]: DONE.replaceAll("\n", "\r\n") }], says: "plan complete --plan p" })],
  pass: [
    story("a phase left", { steps: [{ [path]: DONE.replace("- [x] x", "- [x] x\n- [ ] y") }] }),
    story("completed", { steps: [{ [path]: DONE.replace("in_progress", "completed") }] }),
    story("another session's plan", { had: { [path]: DONE }, steps: [{ "a.md": "x" }] }),
  ],
  sabotages: [{ edit: ["plan.left.length || ", ""], breaks: ["a phase left"] }],
});
