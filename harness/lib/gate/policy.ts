/** `harness/data/stage-policy.jsonc`: the evidence that each stage needs. */
import { type Stage, STAGES } from "#kit/engine/shipping_stages.ts";
import { z } from "#kit/formats/schema.ts";
import { settingsFile } from "#kit/project/settings.ts";

export const EVIDENCE = ["verification", "review-decision", "plan-approval"] as const;
export type Evidence = typeof EVIDENCE[number];

export interface StageRule {
  hard: boolean;
  requires: readonly Evidence[];
  /** An active plan is needed even where its approval is not. */
  require_plan: boolean;
  allow_completed_plan: boolean;
}

export const stagePolicy = settingsFile("stage-policy.jsonc", () => {
  const flag = z.optional(z.boolean());
  const rule = z.optional(z.strictObject({
    hard: flag,
    requires: z.optional(z.array(z.enum(EVIDENCE))),
    require_plan: flag,
    allow_completed_plan: flag,
  }));
  const stages = Object.fromEntries(STAGES.map((stage) => [stage, rule])) as Record<Stage, typeof rule>;
  return { stages: z.optional(z.strictObject(stages)) };
});

export type StagePolicy = ReturnType<typeof stagePolicy.parse>;

/** What the file leaves out has its default, so that dropping a line opens no gate. */
export function ruleFor({ stages }: StagePolicy, stage: Stage): StageRule {
  const requires = stage === "commit" ? [] : stage === "push" ? ["verification"] as const : EVIDENCE;
  return { hard: stage !== "commit", requires, require_plan: false, allow_completed_plan: false, ...stages?.[stage] };
}
