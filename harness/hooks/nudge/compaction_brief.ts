/** After a compaction, says again which plan is in progress and what the session has claimed: a summary may drop both. */
import { nudgeOnce } from "#kit/engine/nudges.ts";
import { statOf } from "#kit/fs/files.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { excerpt } from "#kit/util/quote.ts";

export const hook = nudge({
  purpose: "Restates the plan and the session's claims after a compaction.",
  on: { SessionStart: ["*"] },
  async judge(call) {
    if (call.details.cause !== "compact") return;
    const plan = (await import("../../lib/gate/plan_progress.ts")).openPlan(call);
    const claims = (await import("../../lib/claims/known.ts")).liveClaims(call.project).filter(({ session }) =>
      session && session === call.session
    )
      .map(({ task_id, paths }) => task_id + (paths.length ? ` (${paths.join(", ")})` : ""));
    const next = plan?.left.length ? `; its next phase is "${excerpt(plan.left[0], 80)}"` : "";
    const parts = [
      ...plan ? [`The plan in progress is plans/${plan.name}/plan.md${next}.`] : [],
      ...claims.length ? [`This session has claimed ${excerpt(claims.join(", "), 150)}.`] : [],
    ];
    // Each compaction is a cause of its own, and the transcript's length tells them apart.
    const cause = `compaction ${statOf(call.details.transcript ?? "")?.size}`;
    return parts.length ? nudgeOnce(call, cause, parts.join(" ")) : undefined;
  },
});

runIfMain(import.meta, hook);
