/** Holds a stop while something is due: a few times at most, never over a question, and never in silence. */
import { addFact, type Fact, factsOf } from "#kit/evidence/ledger.ts";
import type { Call, Effect, Verdict } from "#kit/hook.ts";
import { messageOf } from "#kit/util/errors.ts";
import { quickHash } from "#kit/util/hash.ts";
import { once } from "#kit/util/lazy.ts";
import type { ChangeSet } from "../changes/file_change.ts";
import { closeBaselines, sessionChanges } from "../changes/session_changes.ts";
import { unfitCircumstance } from "./circumstances.ts";
import { recheck } from "./diffs.ts";
import { type Finding, type Outcome, sentenceOf, unfit, verdictBy, weightiest } from "./findings.ts";
import { waitsForStop, watchesSession } from "./observing.ts";
import { onChanges } from "./obligations.ts";
import { isRechecked, type Rule, textKindsOf } from "./rules.ts";
import { textFault } from "./text_conditions.ts";

const MAX_HOLDS = 3;
const WHAT = "Ending this turn";

/** Whether a reply ends by asking something. A list of choices may follow the question. */
export function isQuestion(reply = ""): boolean {
  const prose = reply.replaceAll("\r\n", "\n").replace(/```[^]*?```|`[^`\n]*`/g, "").trim().split("\n");
  const isChoice = (line: string): boolean => /^\s*(?:[-*•]|\(?\w[.)]|\d+[.)])\s|^\s*$|^\s{2,}/.test(line);
  const start = prose.slice(0, prose.findLastIndex((line) => !isChoice(line)) + 1).lastIndexOf("") + 1;
  return /[?？](?:[\s*_"')]|$)/.test(prose.slice(start).join("\n"));
}

export async function outcomeAtStop(rule: Rule, call: Call, sets: () => ChangeSet[]): Promise<Outcome> {
  if (!waitsForStop(rule)) return { missed: "it does not apply at a stop" };
  if (textKindsOf(rule).includes("reply")) {
    const key = unfitCircumstance(rule, { call });
    const fault = !key && textFault(rule, { reply: call.turnEnd.lastMessage }, call.project.root);
    return fault ? { what: WHAT, ...fault } : unfit(rule, key ?? "text");
  }
  const outcomes: Outcome[] = [{ missed: "this session has changed nothing" }];
  for (const changes of sets()) {
    const key = unfitCircumstance(rule, { call, cwd: changes.root });
    outcomes.push(
      key
        ? unfit(rule, key)
        : isRechecked(rule)
        ? await recheck(rule, changes, call, "this session")
        : await onChanges(rule, call, changes, { what: WHAT }, undefined, true),
    );
  }
  return weightiest(outcomes);
}

export async function judgeStop(call: Call, rules: Rule[]): Promise<Verdict[]> {
  // The turn goes on when they report.
  if (call.turnEnd.waitsFor === "agents") return [];
  const always = (run: () => void): Effect[] => [{ run, always: true }];
  const note = (...facts: Fact[]): Effect[] =>
    always(() => facts.forEach((fact) => addFact(call.project, call.session, fact)));
  const sets = once(() => rules.some(watchesSession) ? sessionChanges(call) : []);
  try {
    sets();
  } catch (error) {
    return [{
      notice: `The project's rules were NOT checked at this stop: ${messageOf(error)}.`,
      effects: always(() => closeBaselines(call, [])),
    }];
  }
  const found: { rule: Rule; verdict: Verdict; finding: Finding }[] = [];
  for (const rule of rules) {
    const [verdict, finding] = await verdictBy(rule, () => outcomeAtStop(rule, call, sets)) ?? [];
    if (verdict) found.push({ rule, verdict, finding: finding! });
  }
  const told = (some: typeof found): string =>
    some.map(({ rule, finding }) => `${sentenceOf(rule, finding)}.`).join(" ");
  const unchecked = found.filter(({ finding }) => finding.isUnchecked);
  const [notices, due] = [
    unchecked.length ? [{ notice: told(unchecked) }] : [],
    found.filter((each) => !unchecked.includes(each)),
  ];
  const facts = factsOf(call.project, call.session);
  const holds = Number(facts.findLast(({ fact }) => fact === "held")?.value ?? 0);
  const held = (value: number): Fact[] => value === holds ? [] : [{ fact: "held", name: "", value }];
  const asks = isQuestion(call.turnEnd.lastMessage);
  if (due.every(({ verdict }) => verdict.action === "warn") && !(asks && due.length)) {
    return [...due.map(({ verdict }) => verdict), ...notices, {
      effects: [...note(...held(0)), ...always(() => closeBaselines(call, sets()))],
    }];
  }
  const state = quickHash(JSON.stringify([told(due), sets().map((set) => set.workTree())]));
  const wasGivenUp = facts.some(({ fact, name }) => fact === "gave_up" && name === state) && sets().length > 0;
  const canHold = !call.host.lacks?.includes("held stops");
  if (canHold && !asks && !wasGivenUp && holds < MAX_HOLDS) {
    return [...due.map(({ verdict }) => verdict), ...notices, { effects: note(...held(holds + 1)) }];
  }
  const why = asks
    ? "The agent has a question, and its work is not done."
    : `The agent has stopped although its work is not done${
      canHold && !wasGivenUp ? `, after being held ${MAX_HOLDS} times` : ""
    }.`;
  const traced = always(() =>
    due.forEach(({ rule }) =>
      call.trace("gate_override", { hook: "rule_guard", rule: rule.id, note: "a held stop was given up" })
    )
  );
  const effects = asks || wasGivenUp
    ? note(...held(0))
    : [...note(...held(0), { fact: "gave_up", name: state }), ...traced];
  return [...notices, { notice: `${why} ${told(due)}`, effects }];
}
