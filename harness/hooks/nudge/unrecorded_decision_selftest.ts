import { guardSelftest } from "#kit/guard_cases.ts";
import { story } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./unrecorded_decision.ts";

const edit = { "src/a.ts": "x" };
const end = { last_assistant_message: "I chose SQLite over Postgres, as it needs no server." };

guardSelftest(import.meta, hook, {
  warn: [
    story("a choice", { steps: [edit], end, says: "riegel decide" }),
    story("a swap", {
      had: { "requirements.txt": "requests\n" },
      steps: [{ "requirements.txt": "httpx\n" }],
      says: "requests has gone",
    }),
  ],
  pass: [
    story("recorded", { steps: [edit, "harness/riegel decide 'SQLite: no server'"], end }),
    story("in a register", { steps: [edit, { "docs/adr/1.md": "x" }], end }),
    story("only talk", { end }),
    story("no choice", {
      steps: [edit],
      end: { last_assistant_message: "It now loops over the rows instead of the keys." },
    }),
  ],
  sabotages: [{ edit: ['didSince(call, "decide")', "false"], breaks: ["recorded"] }],
});
