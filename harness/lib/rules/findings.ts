/** What comes of putting something before a rule, and how it is said. */
import { ask, deny, type Verdict, warn } from "#kit/hook.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { TooSlow } from "./regexes.ts";
import type { Rule } from "./rules.ts";

const MAX_SENTENCE = 300;
const ACTIONS = { deny, ask, warn };

export interface Finding {
  /** The call, the change or the stop. */
  what: string;
  why?: string;
  /** What would meet the rule. */
  todo?: string;
  /** The files that it is about. */
  paths?: string[];
  /** The rule is not known to be broken, but could not be checked. */
  isUnchecked?: boolean;
}

/** Why a rule does not object, for `explain`. */
export interface Miss {
  missed: string;
}

export type Outcome = Finding | Miss;

/** Why the file falls under the rule, the key that it does not fit, or that its text would decide and is not known. */
export type FileOutcome = { why?: string } | { unfit: keyof Rule } | { isUnknown: true };

export const isFinding = (outcome: Outcome): outcome is Finding => !("missed" in outcome);

export const unfit = (rule: Rule, key: keyof Rule): Miss => ({
  missed: key.startsWith("unless_")
    ? `"${key}": ${JSON.stringify(rule[key])} exempts it, or cannot be told`
    : `nothing fits "${key}"${rule[key] ? `: ${JSON.stringify(rule[key])}` : ""}`,
});

/** The finding that counts most, or else the last miss, which has come furthest. */
export const weightiest = (outcomes: Outcome[]): Outcome =>
  outcomes.filter(isFinding).sort((a, b) => +!!a.isUnchecked - +!!b.isUnchecked)[0] ?? outcomes.at(-1)!;

export function sentenceOf(rule: Rule, { what, why, isUnchecked }: Finding): string {
  const verb = isUnchecked ? "was not checked against" : rule.needs ? "waits for" : "falls under";
  return printable(`${what} ${verb} the project's rule "${rule.id}"${why ? `: ${why}` : ""}`);
}

function verdictOf(rule: Rule, finding: Finding): Verdict {
  const { cites, message } = rule;
  const quote = cites && `${cites.file} says: "${excerpt(cites.sentence, MAX_SENTENCE)}"`;
  const instead = [finding.todo && printable(finding.todo), message !== cites?.sentence && message, quote].filter(
    Boolean,
  ).join(" ");
  return ACTIONS[finding.isUnchecked ? "warn" : rule.action](sentenceOf(rule, finding), instead, rule);
}

/** The verdict of one rule. A pattern that is cut off counts as a match, so that it cannot open a gate. */
export async function verdictBy(rule: Rule, judge: () => Promise<Outcome>): Promise<[Verdict, Finding] | undefined> {
  try {
    const outcome = await judge();
    return isFinding(outcome) ? [verdictOf(rule, outcome), outcome] : undefined;
  } catch (error) {
    if (!(error instanceof TooSlow)) throw error;
    const what = `The project's rule "${rule.id}" could not be checked, as ${error.message}`;
    return [ACTIONS[rule.action](what, "Ask the user to simplify that pattern.", rule), { what }];
  }
}
