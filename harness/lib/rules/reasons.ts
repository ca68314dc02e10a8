/** Why each rule does or does not object to a call or a stop, for `explain`. */
import type { Call } from "#kit/hook.ts";
import { messageOf } from "#kit/util/errors.ts";
import { once } from "#kit/util/lazy.ts";
import { sessionChanges } from "../changes/session_changes.ts";
import { isFinding } from "./findings.ts";
import { Matcher } from "./match.ts";
import { ruleSettings } from "./rules.ts";
import { outcomeAtStop } from "./stops.ts";

export interface Reason {
  id: string;
  matches: boolean;
  why: string;
}

export async function reasonsFor(call: Call): Promise<Reason[]> {
  const [matcher, sets] = [new Matcher(call), once(() => sessionChanges(call))];
  const reasons: Reason[] = [];
  for (const rule of /^(?:PreToolUse|Stop)$/.test(call.event) ? call.settings(ruleSettings).rules ?? [] : []) {
    try {
      const outcome = await (call.event === "Stop" ? outcomeAtStop(rule, call, sets) : matcher.outcomeOf(rule));
      const why = isFinding(outcome) ? outcome.why ?? `${outcome.what} fits all of its conditions` : outcome.missed;
      reasons.push({ id: rule.id, matches: isFinding(outcome) && !outcome.isUnchecked, why });
    } catch (error) {
      reasons.push({ id: rule.id, matches: false, why: `it could not be checked: ${messageOf(error)}` });
    }
  }
  return reasons;
}
