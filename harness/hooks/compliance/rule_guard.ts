/** Applies the project's own rules from `harness/data/rules.jsonc`. What cannot be known matches no rule. */
import { describeRun } from "#kit/activity.ts";
import { ask, compliance, deny, runIfMain, warn } from "#kit/hook.ts";
import { matchOf, ruleSettings } from "../../lib/rules/rules.ts";

const ACTIONS = { deny, ask, warn };

export const hook = compliance({
  purpose: "Applies the project's own rules on commands, paths and written content.",
  on: { PreToolUse: ["shell", "write"] },
  judge: (call) =>
    (call.settings(ruleSettings).rules ?? []).flatMap((rule) => {
      const match = matchOf(rule, call);
      if (!match) return [];
      const what = match.run ? describeRun(match.run) : `This change to ${call.show(match.path ?? "")}`;
      return [ACTIONS[rule.action](`${what} falls under the project's rule "${rule.id}"`, rule.message, rule)];
    }),
});

runIfMain(import.meta, hook);
