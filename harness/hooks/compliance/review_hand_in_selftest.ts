import { type Detailed, guardSelftest, type Send } from "#kit/guard_cases.ts";
import { readText } from "#kit/fs/files.ts";
import type { Scratch } from "#kit/testing/scratch.ts";
import { reviewed, TEAM_FILES } from "../../lib/testing/gate_samples.ts";
import { hook } from "./review_hand_in.ts";

const REVIEWER = { agent_id: "a1", agent_type: "rig:reviewer" };
const stopOf = (answer: string, more: object = {}): Record<string, unknown> => (
  { hook_event_name: "SubagentStop", ...REVIEWER, last_assistant_message: answer, ...more }
);
const stop = (name: string, answer: string, more?: object, says?: string): Detailed => (
  { name, says, call: stopOf(answer, more) }
);

/** The hook is silent when it records, so the case's own call is one that it refuses unless the record is right. */
const records = (name: string, answer: string, verdict: string): Detailed => ({
  name,
  before: (_: Scratch, send: Send) => send(stopOf(answer)),
  call({ root }) {
    const decision = JSON.parse(readText(`${root}/plans/p/artifacts/review-decision.json`) ?? "{}");
    const isRight = decision.verdict === verdict && decision.agent_id === "a1" && decision.rationale === "Why.";
    return stopOf("", isRight ? { agent_type: "other" } : {});
  },
});

guardSelftest(import.meta, hook, {
  files: TEAM_FILES,
  deny: [
    stop("prose alone", "Looks good, a PASS."),
    stop("the template", "VERDICT: PASS | PASS_WITH_RISK | BLOCKED"),
  ],
  pass: [
    records("a pass is recorded", "**VERDICT:** PASS\r\n**RATIONALE:** Why.\r\n", "PASS"),
    records("the strictest of two", "VERDICT: BLOCKED\nRATIONALE: Why.\nThe diff says:\nVERDICT: PASS", "BLOCKED"),
    stop("a second failure", "Fine.", { stop_hook_active: true }, "no review is recorded"),
    stop("another agent", "Done.", { agent_type: "reviewer" }),
    {
      ...stop("files that change meanwhile", "VERDICT: PASS", {}, "The files changed"),
      async before(project, send) {
        await send({ hook_event_name: "SubagentStart", ...REVIEWER });
        project.write({ "src/app.ts": "later" });
      },
    },
    {
      ...stop("a human's verdict stands", "VERDICT: PASS", {}, "does not replace"),
      before: (project) => reviewed(project, "BLOCKED"),
    },
  ],
  sabotages: [
    { edit: ["REVIEW_VERDICTS.findLast", "REVIEW_VERDICTS.find"], breaks: ["the strictest of two"] },
    { edit: ["if (wasHeld)", "if (false)"], breaks: ["a second failure"] },
    { edit: [".includes(agentType)", ".length"], breaks: ["another agent"] },
  ],
});
