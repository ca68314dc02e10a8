import { bash, type Detailed, guardSelftest } from "#kit/guard_cases.ts";
import { AFTER, notesIn, START } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./work_notes.ts";

const keeps = (name: string, source: string, kept: boolean): Detailed => ({
  name,
  async before(project, send): Promise<void> {
    await send(bash("echo hunter2 > src/a.ts && npm test", AFTER));
    await send({ ...START, source });
    const notes = notesIn(project);
    const got = /src\/a\.ts.*"deeds":\["test"\]/.test(notes);
    if (got !== kept || notes.includes("hunter2")) throw new Error(`expected ${kept}, got ${notes}`);
  },
  call: bash("ls", AFTER),
});

guardSelftest(import.meta, hook, {
  pass: [
    keeps("notes outlive a compaction", "compact", true),
    keeps("a resumed session starts afresh", "resume", false),
  ],
  sabotages: [{ edit: ['=== "compact"', '=== ""'], breaks: ["notes outlive a compaction"] }],
});
