/** Speaks when the session has ticked the last phase of a plan and left it in progress. */
import { nudgeOnce } from "#kit/engine/nudges.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { shellLine } from "#kit/util/quote.ts";
import { isAtRest } from "../../lib/nudges/call_changes.ts";
import { notesOf } from "../../lib/nudges/work_notes.ts";

export const hook = nudge({
  purpose: "Says so when a finished plan is left open.",
  on: { Stop: ["*"] },
  liveWhen: ["plans"],
  async judge(call) {
    const edits = isAtRest(call)
      ? notesOf(call).flatMap((note) => note.edits ?? []).filter((path) => path.includes("/plans/"))
      : [];
    const plan = edits.length ? (await import("../../lib/gate/plan_progress.ts")).openPlan(call) : undefined;
    if (!plan?.done || plan.left.length || !edits.some((path) => path.includes(`/plans/${plan.name}/`))) return;
    const line = call.riegel(`plan complete --plan ${shellLine([plan.name])}`);
    return nudgeOnce(
      call,
      `plan open ${plan.name}`,
      `Every phase of the plan is ticked, but it is still in progress. If it is done, run \`${line}\`.`,
    );
  },
});

runIfMain(import.meta, hook);
