/** Refuses a commit, push, pull request, merge, release or deployment that lacks the evidence which its stage needs. */
import { hookSettings, ruleModeOf } from "#kit/engine/hook_settings.ts";
import { stagesIn } from "#kit/engine/shipping_stages.ts";
import { compliance, runIfMain, type Verdict } from "#kit/hook.ts";
import { projectSettings } from "#kit/project/project_settings.ts";
import { ADVICE, adviceFor } from "../../lib/gate/advice.ts";
import { asksNothing, ruleFor, stagePolicy } from "../../lib/gate/policy.ts";
import { MISSING_EVIDENCE } from "../../lib/gate/push_rules.ts";

export const hook = compliance({
  purpose:
    "Refuses pushes, pull requests, merges, releases and deployments without their evidence; under solo, advises once.",
  records: [ADVICE],
  needsPast: "the content and the evidence of that moment",
  rules: [MISSING_EVIDENCE],
  on: { PreToolUse: ["shell", "mcp"] },
  async judge(call) {
    const due = stagesIn(call, "and drafts").flatMap((use) => {
      const rule = ruleFor(call.settings(stagePolicy), use.stage);
      // A draft that needed no exemption has been judged in full already.
      if (asksNothing(rule) || (use.endsDraft && !rule.conditions.some(({ when }) => "draft" in when))) return [];
      // A mode that is set for this rule holds under every profile.
      const mode = ruleModeOf(call.settings(hookSettings()), "stage_gate", MISSING_EVIDENCE.id);
      const blocks = (rule.hard && call.settings(projectSettings).profile === "team") || mode === "blocking" ||
        mode === "ask";
      const advice = blocks ? undefined : adviceFor(call.project, `${call.session}-${use.stage}`, call.id);
      return blocks || advice ? [{ use, rule, advice }] : [];
    });
    if (due.length === 0) return;
    const { objectionsTo } = await import("../../lib/gate/objections.ts");
    return due.flatMap(({ use, rule, advice }): Verdict[] => {
      const { reasons, effects } = objectionsTo(use, rule, call, !advice);
      const objections = reasons.map((reason): Verdict => ({
        rule: MISSING_EVIDENCE.id,
        reason,
        ...advice ? { action: "warn", effects: [advice] } : { action: "deny" },
      }));
      return [...objections, { effects }];
    });
  },
});

runIfMain(import.meta, hook);
