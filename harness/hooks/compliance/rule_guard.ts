/** Applies the project's own rules from `harness/data/rules.jsonc`. What cannot be known matches no rule. */
import { describeRun } from "#kit/activity.ts";
import { ask, compliance, deny, runIfMain, warn } from "#kit/hook.ts";
import { matchOf, ruleSettings, TooSlow } from "../../lib/rules/rules.ts";

const ACTIONS = { deny, ask, warn };

export const hook = compliance({
  purpose: "Applies the project's own rules on commands, paths and written content.",
  on: { PreToolUse: ["shell", "write"] },
  judge: (call) =>
    (call.settings(ruleSettings).rules ?? []).flatMap((rule) => {
      try {
        const match = matchOf(rule, call);
        if (!match) return [];
        const what = match.run ? describeRun(match.run) : `This change to ${call.show(match.path ?? "")}`;
        return [ACTIONS[rule.action](`${what} falls under the project's rule "${rule.id}"`, rule.message, rule)];
      } catch (error) {
        if (!(error instanceof TooSlow)) throw error;
        const what = `The project's rule "${rule.id}" could not be checked, as ${error.message}`;
        return [ACTIONS[rule.action](what, "Ask the user to simplify that pattern.", rule)];
      }
    }),
});

runIfMain(import.meta, hook);
