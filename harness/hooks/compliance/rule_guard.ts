/** Applies the project's own rules from `harness/data/rules.jsonc`, and keeps the evidence that they ask for. */
import { LEDGER } from "#kit/evidence/ledger.ts";
import { type Call, compliance, runIfMain, type Verdict } from "#kit/hook.ts";
import { verdictBy } from "../../lib/rules/findings.ts";
import { Matcher } from "../../lib/rules/match.ts";
import {
  afterEvent,
  beforeCall,
  letEffects,
  needsEnd,
  waitsForStop,
  watchesSession,
} from "../../lib/rules/observing.ts";
import { type Rule, ruleSettings } from "../../lib/rules/rules.ts";

const rulesOf = (call: Call): Rule[] => call.settings(ruleSettings).rules ?? [];

/** A rule in a held change applies already, so the evidence that it waits for must be kept too. */
function observedRules(call: Call): Rule[] {
  const accepted = rulesOf(call);
  const written = call.loaded.get(ruleSettings.name)?.isHeld ? rulesOf(call.withHeldSettings()) : [];
  return [
    ...accepted,
    ...written.filter((rule) => !accepted.some((other) => JSON.stringify(other) === JSON.stringify(rule))),
  ];
}

async function judgeCall(call: Call, rules: Rule[]): Promise<Verdict[]> {
  const matcher = new Matcher(call);
  const verdicts: Verdict[] = [];
  for (const rule of rules.filter((each) => matcher.mayConcern(each))) {
    const [verdict, finding] = await verdictBy(rule, () => matcher.outcomeOf(rule)) ?? [];
    if (verdict) verdicts.push({ ...verdict, effects: letEffects(call, rule, finding?.paths) });
  }
  return verdicts;
}

export const hook = compliance({
  purpose: "Applies the project's own rules on commands, files, texts and what must happen first.",
  on: {
    PreToolUse: ["*"],
    PostToolUse: ["*"],
    PostToolUseFailure: ["shell"],
    UserPromptExpansion: ["*"],
    InstructionsLoaded: ["*"],
    SubagentStop: ["*"],
    Stop: ["*"],
  },
  records: LEDGER,
  needsEnd: (call) => needsEnd(call, observedRules(call)),
  async judge(call) {
    const [rules, observed] = [rulesOf(call), observedRules(call)];
    if (observed.length === 0) return;
    if (call.event === "Stop") {
      // Holds are counted once, so the second look under held settings has nothing to add.
      const waits = !call.takesHeld && observed.some((rule) => waitsForStop(rule) || watchesSession(rule));
      return waits ? (await import("../../lib/rules/stops.ts")).judgeStop(call, observed) : undefined;
    }
    if (call.event !== "PreToolUse") return { effects: afterEvent(call, observed) };
    return [...await judgeCall(call, rules), { effects: call.isPast ? [] : await beforeCall(call, observed) }];
  },
});

runIfMain(import.meta, hook);
