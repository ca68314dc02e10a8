/** The decisions that were recorded, and where the plans stand. */
import { statOf } from "#kit/fs/files.ts";
import { join } from "#kit/util/path.ts";
import { plural } from "#kit/util/text.ts";
import { progressOfPlans } from "../plans.ts";
import { Groups, shown, tableOf, text } from "./counting.ts";
import type { Lens, LoggedEvent } from "./lens.ts";

const MAX_DECISIONS = 200;
const STALLED_DAYS = 14;

export const productMemory: Lens = {
  name: "product_memory",
  open({ project: { root }, top }) {
    const newest: LoggedEvent[] = [];
    const history = new Groups(() => ({ moved: 0, approval: null as string | null }));
    let total = 0;
    return {
      on: {
        DEC: (entry) => void (newest[total++ % MAX_DECISIONS] = entry),
        plan_progress: ({ plan, ts }) => void (history.at(text(plan)).moved = Date.parse(ts)),
        approval_written({ target, status, actor }): void {
          history.at(/plans\/([^/]+)/.exec(text(target))?.[1] ?? text(target)).approval = shown(
            `${text(status)} by ${actor}`,
          );
        },
      },
      report() {
        const decisions = newest.sort((a, b) => a.ts < b.ts ? 1 : -1).map(({ ts, actor, note }) => (
          { day: ts.slice(0, 10), actor: shown(actor), decision: shown(text(note)) }
        ));
        const plans = progressOfPlans(root).map((plan) => {
          const { moved = 0, approval = null } = history.get(plan.plan) ?? {};
          const touched = Math.max(moved, statOf(join(root, "plans", plan.plan, "plan.md"))?.mtimeMs ?? 0);
          const idle_days = touched ? Math.max(0, Math.floor((Date.now() - touched) / 86_400_000)) : null;
          const finished = plan.phases > 0 && plan.done === plan.phases;
          const flag = plan.status !== "in_progress"
            ? null
            : finished
            ? "finished, left open"
            : (idle_days ?? 0) >= STALLED_DAYS
            ? "stalled"
            : null;
          return { ...plan, approval, idle_days, flag };
        }).reverse();
        const flagged = plans.filter(({ flag }) => flag).length;
        return {
          verdict: `${plural(total, "decision")} recorded; ${
            plural(plans.length, "plan")
          }, ${flagged} stalled or left open.`,
          tone: flagged ? "warn" : "none",
          tables: [tableOf("Newest decisions", decisions.slice(0, top)), tableOf("Plans", plans, "done")],
          data: { decisions_recorded: total, decisions, plans },
          notMeasured: [
            ...total > MAX_DECISIONS ? [`the text of all but the newest ${MAX_DECISIONS} decisions`] : [],
            "decisions and approvals that were not traced in this clone and period, and whether a decision still holds",
          ],
        };
      },
    };
  },
};
