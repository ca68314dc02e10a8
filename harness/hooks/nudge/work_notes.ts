/** Never speaks. It keeps the notes from which the other nudges know what this session has done. */
import { nudge, runIfMain } from "#kit/hook.ts";
import { noteOf, noting, WORK_NOTES } from "../../lib/nudges/work_notes.ts";

export const hook = nudge({
  purpose: "Notes which files the session changes and what it runs, for the other nudges.",
  on: { SessionStart: ["*"], PostToolUse: ["write", "shell"], PostToolUseFailure: ["shell"] },
  records: [WORK_NOTES],
  isForeseeable: true,
  async judge(call) {
    if (call.event !== "SessionStart") return { effects: [noting(call, noteOf(call))] };
    if (call.details.cause === "compact") return;
    const { noteStart } = await import("../../lib/nudges/session_diff.ts");
    return { effects: [{ quiet: true, run: () => noteStart(call) }] };
  },
});

runIfMain(import.meta, hook);
