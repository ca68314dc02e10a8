/** `harness/data/stage-policy.jsonc`: the evidence that each stage needs. */
import { type Stage, STAGES } from "#kit/engine/shipping_stages.ts";
import { filled, type Infer, type Schema, z } from "#kit/formats/schema.ts";
import { patternSchema } from "#kit/globs/path_patterns.ts";
import { settingsFile } from "#kit/project/settings.ts";
import { Refusal } from "#kit/util/errors.ts";

export const EVIDENCE = ["verification", "review-decision", "plan-approval"] as const;
export type Evidence = typeof EVIDENCE[number];

/** A condition that names no stages is for these. */
const USUAL_STAGES: Stage[] = ["pr", "merge"];

function conditionSchema() {
  const some = <T>(item: Schema<T>) =>
    z.optional(z.array(item).check(z.refine((list) => list.length > 0, { error: "must not be empty" })));
  const flag = z.optional(z.boolean());
  const count = z.optional(
    z.number().check(z.refine((n) => Number.isInteger(n) && n >= 0, { error: "expected 0, 1, 2..." })),
  );
  return z.strictObject({
    name: filled(),
    stages: some(z.enum(STAGES)),
    when: z.strictObject({
      documentation: flag,
      only_paths: some(patternSchema()),
      any_path: some(patternSchema()),
      branch: some(filled()),
      max_lines: count,
      min_lines: count,
      max_files: count,
      draft: flag,
      author: some(filled()),
      merged: flag,
    }).check(z.refine((when) => Object.keys(when).length > 0, { error: "must test something" })),
    waives: some(z.enum(EVIDENCE)),
    requires: some(z.enum(EVIDENCE)),
  });
}

export type Condition = Infer<ReturnType<typeof conditionSchema>>;

export interface StageRule {
  stage: Stage;
  /** Those that apply to this stage. */
  conditions: Condition[];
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
  return {
    stages: z.optional(z.strictObject(stages)),
    conditions: z.optional(z.array(conditionSchema())),
    ignore_receipts: flag,
  };
}, ({ conditions = [] }) => {
  for (const [index, { name, waives, requires }] of conditions.entries()) {
    if (!waives === !requires) throw new Refusal(`conditions: "${name}" needs one of waives and requires`);
    if (conditions.findIndex((other) => other.name === name) !== index) {
      throw new Refusal(`conditions: two are called "${name}"`);
    }
  }
});

export type StagePolicy = ReturnType<typeof stagePolicy.parse>;

/** What the file leaves out has its default, so that dropping a line opens no gate. */
export function ruleFor({ stages, conditions = [] }: StagePolicy, stage: Stage): StageRule {
  return {
    stage,
    conditions: conditions.filter((each) => (each.stages ?? USUAL_STAGES).includes(stage)),
    hard: stage !== "commit",
    requires: stage === "commit" ? [] : stage === "push" ? ["verification"] : EVIDENCE,
    require_plan: false,
    allow_completed_plan: false,
    ...stages?.[stage],
  };
}

export function asksNothing({ requires, require_plan, conditions }: StageRule): boolean {
  return requires.length === 0 && !require_plan && !conditions.some((each) => each.requires);
}
