/** Looks at the plans at each stop, so that it does not matter what edited them. */
import { z } from "#kit/formats/schema.ts";
import { runIfMain, telemetry } from "#kit/hook.ts";
import { treeKey } from "#kit/project/project.ts";
import { recordKind } from "#kit/project/records.ts";
import { record } from "../../lib/telemetry/usage_log.ts";

const seen = recordKind("plan-progress", () => z.object({ v: z.literal(1), lines: z.array(z.string()) }), { days: 30 });

export const hook = telemetry({
  purpose: "Records a plan's status and finished phases when they change.",
  on: { Stop: ["*"] },
  liveWhen: ["plans"],
  records: [seen],
  async judge(call) {
    const { project } = call;
    const { progressOfPlans } = await import("../../lib/telemetry/plans.ts");
    const plans = progressOfPlans(project.root);
    const lines = plans.map((plan) => JSON.stringify(plan));
    const before = new Set(seen.read(project, treeKey(project))?.lines);
    const changed = plans.filter((_, index) => !before.has(lines[index]));
    const save = (): void => seen.replace(project, treeKey(project), { v: 1, lines });
    return changed.map((plan) => record(call, "plan_progress", plan, plan === changed.at(-1) ? save : undefined));
  },
});

runIfMain(import.meta, hook);
