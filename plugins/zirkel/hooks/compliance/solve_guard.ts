/** Holds the turn, once, when a zirkel-solve run ends with a phase that has no recorded check. */
import { sayOnce } from "#kit/engine/say_once.ts";
import { compliance, deny, type Rule, runIfMain } from "#kit/hook.ts";
import { basename, dirname, join } from "#kit/util/path.ts";
import { PHASES } from "../../lib/bounds.ts";
import { CHECK_OF, progressOf, SESSIONS, solvingIn } from "../../lib/records.ts";

const UNCHECKED_PHASE: Rule = {
  id: "unchecked-phase",
  purpose: "Holds the turn once when a phase of the run has no recorded check.",
  stops: [{ scenario: "a stage never dispatched" }],
  passes: [{ scenario: "a whole run" }, { scenario: "a question to the user" }],
};

/** The last paragraph asks something. */
const ASKS = /[?？](?:(?!\n\n)[^])*(?:\n\n(?:\s*(?:[-*]|\d+[.)]) .*\n?)+)?\s*$/;
const TAIL_LENGTH = 2000;

export const hook = compliance({
  purpose: "Holds the turn once when a zirkel-solve run ends with a phase that has no recorded check.",
  rules: [UNCHECKED_PHASE],
  on: { Stop: ["*"] },
  liveWhen: [SESSIONS],
  judge(call) {
    const { session, turnEnd: { wasHeld, waitsFor, lastMessage = "" } } = call;
    const place = { root: call.holderOf(SESSIONS)!, cwd: call.cwd };
    const solving = solvingIn(place, session);
    if (!solving || solving.halted) return;
    const records = { ...call.project, state: dirname(join(place.root, SESSIONS)) };
    const markHeld = sayOnce(records, basename(SESSIONS), `${session!.replace(/[^\w-]/g, "_")}-${solving.at}.held`);
    if (!markHeld || waitsFor || ASKS.test(lastMessage.slice(-TAIL_LENGTH))) return;
    const { unchecked, paused } = solving.run
      ? progressOf(place, solving.run)
      : { unchecked: PHASES.filter((phase) => phase !== "Explore"), paused: false };
    if (paused || unchecked.length === 0) return;
    const what = `This zirkel-solve run has no recorded check for ${
      unchecked.map((phase) => `${phase} (${CHECK_OF[phase]})`).join(", ")
    }`;
    // A denial carries out no effect, so the stop after it is the one that leaves the mark.
    if (wasHeld) {
      return {
        notice: `${what}.`,
        effects: [markHeld],
      };
    }
    return deny(
      what,
      `${
        solving.run ? `Run each with --run ${solving.run}` : "Begin with run-start"
      }, or tell the user plainly which phases you skipped.`,
      UNCHECKED_PHASE,
    );
  },
});

runIfMain(import.meta, hook);
