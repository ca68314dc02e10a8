/** Judges a rule's own examples. None of them is run. */
import type { Environment } from "#kit/fs/real_path.ts";
import { sampleCall } from "#kit/hosts/hosts.ts";
import type { Project } from "#kit/project/project.ts";
import { excerpt } from "#kit/util/quote.ts";
import { matchOf, type Rule } from "./rules.ts";

export function exampleProblems(rule: Rule, project: Project, env: Environment): string[] {
  const matches = (example: Rule["must_match"][number]): boolean => {
    const sample = typeof example === "string"
      ? { command: example }
      : { write: example.path, content: example.content ?? "" };
    return !!matchOf(rule, sampleCall(sample, project, env));
  };
  const fault = (what: string) => (example: unknown): string =>
    `rule "${rule.id}" ${what} ${excerpt(JSON.stringify(example), 200)}`;
  return [
    ...rule.must_match.filter((example) => !matches(example)).map(fault("does not match its must_match example")),
    ...rule.must_not_match.filter(matches).map(fault("matches its must_not_match example")),
  ];
}
