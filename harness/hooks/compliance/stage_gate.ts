/** Refuses a commit, push, pull request, merge, release or deployment that lacks the evidence which its stage needs. */
import { stagesIn } from "#kit/engine/shipping_stages.ts";
import { compliance, runIfMain } from "#kit/hook.ts";
import { projectSettings } from "#kit/project/project_settings.ts";
import { adviceFor } from "../../lib/advise_once.ts";
import { ruleFor, stagePolicy } from "../../lib/gate/policy.ts";

export const hook = compliance({
  purpose:
    "Refuses pushes, pull requests, merges, releases and deployments without their evidence; under solo, advises once.",
  needsPast: "the content and the evidence of that moment",
  on: { PreToolUse: ["shell", "mcp"] },
  async judge(call) {
    const due = stagesIn(call).flatMap((use) => {
      const rule = ruleFor(call.settings(stagePolicy), use.stage);
      if (rule.requires.length === 0 && !rule.require_plan) return [];
      const blocks = rule.hard && call.settings(projectSettings).profile === "team";
      const advice = blocks
        ? undefined
        : adviceFor(call.project, `${call.payload.session_id}-${use.stage}`, call.payload.tool_use_id);
      return blocks || advice ? [{ use, rule, advice }] : [];
    });
    if (due.length === 0) return;
    const { objectionsTo } = await import("../../lib/gate/objections.ts");
    return due.flatMap(({ use, rule, advice }) =>
      objectionsTo(use, rule, call, !advice).map((reason) =>
        advice ? { action: "warn" as const, reason, effects: [advice] } : { action: "deny" as const, reason }
      )
    );
  },
});

runIfMain(import.meta, hook);
