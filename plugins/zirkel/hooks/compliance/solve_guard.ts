/** Holds the turn, once, when a zirkel-solve run ends with a phase that has no recorded check. */
import { createExclusive, exists } from "#kit/fs/files.ts";
import { compliance, deny, runIfMain } from "#kit/hook.ts";
import { join } from "#kit/util/path.ts";
import { PHASES } from "../../lib/bounds.ts";
import { CHECK_OF, progressOf, SESSIONS, solvingIn } from "../../lib/records.ts";

/** The last paragraph asks something. */
const ASKS = /[?？](?:(?!\n\n)[^])*(?:\n\n(?:\s*(?:[-*]|\d+[.)]) .*\n?)+)?\s*$/;
const TAIL_LENGTH = 2000;

export const hook = compliance({
  purpose: "Holds the turn once when a zirkel-solve run ends with a phase that has no recorded check.",
  on: { Stop: ["*"] },
  liveWhen: [SESSIONS],
  judge(call) {
    const { session_id, stop_hook_active, background_tasks, last_assistant_message } = call.payload;
    const place = { root: call.holderOf(SESSIONS)!, cwd: call.cwd };
    const solving = solvingIn(place, session_id);
    if (!solving || solving.halted) return;
    const held = join(place.root, SESSIONS, `${session_id!.replace(/[^\w-]/g, "_")}-${solving.at}.held`);
    const waits = (Array.isArray(background_tasks) && background_tasks.length > 0) ||
      ASKS.test(String(last_assistant_message).slice(-TAIL_LENGTH));
    if (exists(held) || waits) return;
    const { unchecked, paused } = solving.run
      ? progressOf(place, solving.run)
      : { unchecked: PHASES.filter((phase) => phase !== "Explore"), paused: false };
    if (paused || unchecked.length === 0) return;
    const what = `This zirkel-solve run has no recorded check for ${
      unchecked.map((phase) => `${phase} (${CHECK_OF[phase]})`).join(", ")
    }`;
    // A denial carries out no effect, so the stop after it is the one that leaves the mark.
    if (stop_hook_active) {
      return {
        notice: `${what}.`,
        effects: [{ run: () => void createExclusive(held, '{"v":1}\n') }],
      };
    }
    return deny(
      what,
      `${
        solving.run ? `Run each with --run ${solving.run}` : "Begin with run-start"
      }, or tell the user plainly which phases you skipped.`,
    );
  },
});

runIfMain(import.meta, hook);
