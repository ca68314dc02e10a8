import { guardSelftest } from "#kit/guard_cases.ts";
import { PLAN } from "../../lib/testing/gate_samples.ts";
import { ledgerWith, START } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./compaction_brief.ts";

const call = { ...START, source: "compact" };
const files = { "plans/p/plan.md": PLAN, ...ledgerWith(50) };

guardSelftest(import.meta, hook, {
  warn: [{ name: "a plan and a claim", files, call, says: ["plans/p/plan.md", "next phase", "T-1 (src/**)"] }],
  pass: [{ name: "a plain start", files, call: START }, {
    name: "nothing of its own",
    files: ledgerWith(50, "other"),
    call,
  }],
  sabotages: [{ edit: ['call.details.cause !== "compact"', "false"], breaks: ["a plain start"] }],
});
