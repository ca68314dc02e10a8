/** Speaks when the session has changed more code than a person can review. Moved lines and deleted files do not count. */
import { nudgeOnce } from "#kit/engine/nudges.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { changesFor } from "../../lib/nudges/call_changes.ts";
import { isCode, without } from "../../lib/nudges/edit_diff.ts";

const CAUSE = "large diff";
const MAX_LINES = 1000;

export const hook = nudge({
  purpose: "Says so when the session's diff is very large.",
  on: { Stop: ["*"] },
  async judge(call) {
    const code = (await changesFor(call, CAUSE)).filter(({ name }) => isCode(name));
    const added = code.flatMap((change) => change.added);
    const removed = code.flatMap((change) => change.after === undefined ? [] : change.removed);
    const lines = without(added, code.flatMap((change) => change.removed)).length + without(removed, added).length;
    if (lines <= MAX_LINES) return;
    return nudgeOnce(
      call,
      CAUSE,
      `This session has changed ${lines} lines of code, which is hard to review at once. Suggest how to split it, or tell the user where to start reading.`,
    );
  },
});

runIfMain(import.meta, hook);
