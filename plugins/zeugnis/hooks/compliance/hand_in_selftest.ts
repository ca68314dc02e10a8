import { type Detailed, guardSelftest } from "#kit/guard_cases.ts";
import { hook } from "./hand_in.ts";

const stop = (name: string, answer: string, more: object = {}, says?: string): Detailed => ({
  name,
  says,
  call: {
    hook_event_name: "SubagentStop",
    agent_id: "a1",
    agent_type: "zeugnis:contract-auditor",
    last_assistant_message: answer,
    ...more,
  },
});

guardSelftest(import.meta, hook, {
  files: { "analysis/zeugnis/.keep": "" },
  deny: [
    stop("prose alone", "All confirmed."),
    stop("a verdict in words", '```json\n{"verdicts":[{"id":"x","confirmed":"yes"}]}\n```'),
  ],
  pass: [
    stop("a block after prose", 'Done.\n```json\n{"findings":[]}\n```'),
    stop("a second failure", "All confirmed.", { stop_hook_active: true }, "verifies nothing"),
    stop("an unknown finding", '{"verdicts":[{"id":"x","confirmed":true}]}', {}, "no summary lists"),
    stop("another agent", "Done.", { agent_type: "general-purpose" }),
  ],
  sabotages: [
    { edit: [" || !AUDITOR.test(type)", ""], breaks: ["another agent"] },
    { edit: ["if (askedAlready)", "if (false)"], breaks: ["a second failure"] },
  ],
});
