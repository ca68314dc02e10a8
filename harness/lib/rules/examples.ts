/** Judges a rule's own examples. None of them is run, and the hooks never look at them. */
import { Call } from "#kit/engine/call.ts";
import type { Environment } from "#kit/fs/real_path.ts";
import { DEFAULT_HOST } from "#kit/hosts/hosts.ts";
import type { Project } from "#kit/project/project.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { excerpt } from "#kit/util/quote.ts";
import { isFinding, type Outcome } from "./findings.ts";
import { Matcher } from "./match.ts";
import { list, type Rule, type Step } from "./rules.ts";
import { playScenario, requestOf } from "./scenario.ts";

/** A rule with any other key depends on the state of a repository. */
const PLAIN_KEYS = /^(?:id|action|message|cites|must_(?:not_)?match|program|verb|(?:unless_)?args|path|content)$/;

/** A single call under a plain rule is judged in the project itself, so that `rm -r db` can reach its files. */
function outcomeOf(rule: Rule, example: Step | Step[], project: Project, env: Environment): Promise<Outcome> {
  const request = Array.isArray(example) ? undefined : requestOf(example);
  if (request?.event !== "PreToolUse" || !Object.keys(rule).every((key) => PLAIN_KEYS.test(key))) {
    return playScenario(rule, list(example), project);
  }
  const call = new Call(DEFAULT_HOST, { ...request, cwd: project.root }, env, project);
  return new Matcher(Object.assign(call, { isPast: true })).outcomeOf(rule);
}

export async function exampleProblems(rule: Rule, project: Project, env: Environment): Promise<string[]> {
  const problems: string[] = [];
  for (const key of ["must_match", "must_not_match"] as const) {
    if (!rule[key]) problems.push(`rule "${rule.id}" has no ${key} example`);
    for (const example of rule[key] ?? []) {
      const shown = `its ${key} example ${excerpt(JSON.stringify(example), 200)}`;
      try {
        const outcome = await outcomeOf(rule, example, project, env);
        const matches = isFinding(outcome) && !outcome.isUnchecked;
        const why = isFinding(outcome) ? outcome.why : outcome.missed;
        if (matches !== (key === "must_match")) {
          problems.push(
            `rule "${rule.id}" ${matches ? "matches" : "does not match"} ${shown}${why ? ` (${why})` : ""}`,
          );
        }
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        problems.push(`rule "${rule.id}" cannot be judged on ${shown}: ${messageOf(error)}`);
      }
    }
  }
  return problems;
}

export async function problemsOfAll(rules: Rule[] = [], project: Project, env: Environment): Promise<string[]> {
  const problems: string[] = [];
  for (const rule of rules) problems.push(...await exampleProblems(rule, project, env));
  return problems;
}
