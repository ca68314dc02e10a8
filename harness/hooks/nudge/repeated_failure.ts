/** Speaks when one command fails three times running. Edits that change its error are progress, and do not count. */
import { nudgeOnce, NUDGES_A_SESSION } from "#kit/engine/nudges.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { noteOf, notesOf } from "../../lib/nudges/work_notes.ts";

const TIMES = 3;

export const hook = nudge({
  purpose: "Says so when the same command fails three times.",
  on: { PostToolUseFailure: ["shell"] },
  judge(call) {
    const { command, error, agent } = noteOf(call);
    const notes = notesOf(call).filter((note) => note.agent === agent);
    const earlier = notes.filter((note) => note.command === command).slice(1 - TIMES);
    if (!error || earlier.length < TIMES - 1 || !earlier.every((note) => note.error)) return;
    const edited = notes.slice(notes.indexOf(earlier[0])).some((note) =>
      note.command !== command && note.edits?.length
    );
    if (edited && earlier.some((note) => note.error !== error)) return;
    const text =
      "This command has now failed three times running. Find the cause or try another way before you run it again, or ask the user.";
    return nudgeOnce(call, `failing ${command}`, text, NUDGES_A_SESSION / 3);
  },
});

runIfMain(import.meta, hook);
