import { guardSelftest } from "#kit/guard_cases.ts";
import { story } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./deferred_work.ts";

const todo = { "a.py": "# TODO: handle time zones\n" };

guardSelftest(import.meta, hook, {
  warn: [
    story("a TODO", { steps: [todo], says: "a.py" }),
    story("closing words", {
      steps: [{ "a.py": "x" }],
      end: { last_assistant_message: "I left the retries for a follow-up." },
    }),
  ],
  pass: [
    story("with a reference", { steps: [{ "a.py": "# TODO(APP-12): time zones\n" }] }),
    story("in the backlog", { steps: [todo, { "BACKLOG.md": "- time zones\n" }] }),
    story("an issue filed", { steps: [todo, "gh issue create -t zones"] }),
  ],
  sabotages: [{ edit: ['didSince(call, "backlog")', "false"], breaks: ["an issue filed"] }],
});
