/** `harness/data/rules.jsonc`: the project's own rules, and what it means for a call to match one. */
import { matcher, type Run } from "#kit/activity.ts";
import { filled, type Infer, oneOrMany, z } from "#kit/formats/schema.ts";
import { homeFolder } from "#kit/fs/real_path.ts";
import { gitCallOf } from "#kit/git.ts";
import { pathSetOf, patternSchema } from "#kit/globs/path_patterns.ts";
import type { Call } from "#kit/hook.ts";
import { settingsFile } from "#kit/project/settings.ts";
import { touchedPath } from "#kit/shell/access_match.ts";
import { type CommandPattern, matchCommand, plainWords, type WordTest } from "#kit/shell/command_match.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { once } from "#kit/util/lazy.ts";
import { finishesWithin } from "#kit/util/time_limit.ts";

const MAX_SEARCH_MS = 1000;

export class TooSlow extends Refusal {}

function ruleSchema() {
  const write = z.strictObject({ path: filled(), content: z.optional(z.string()) });
  const examples = z.array(z.union([filled(), write], { error: 'expected a command, or { "path", "content" }' }))
    .check(z.refine((list) => list.length > 0, { error: "needs at least one example" }));
  return z.strictObject({
    id: filled(),
    action: z.enum(["deny", "ask", "warn"]),
    message: filled(),
    program: z.optional(oneOrMany(filled())),
    verb: z.optional(oneOrMany(filled())),
    args: z.optional(z.array(oneOrMany(filled()))),
    unless_args: z.optional(z.array(filled())),
    path: z.optional(oneOrMany(patternSchema())),
    content: z.optional(filled()),
    must_match: examples,
    must_not_match: examples,
  });
}

export type Rule = Infer<ReturnType<typeof ruleSchema>>;

function checkRule(rule: Rule, index: number, rules: Rule[]): void {
  const fail = (what: string): never => {
    throw new Refusal(`rule "${rule.id}": ${what}`);
  };
  if (rules.findIndex(({ id }) => id === rule.id) !== index) fail("its id is used twice");
  if (!rule.program && !rule.path && !rule.content) fail("it needs a program, a path or a content");
  if ([rule.program ?? []].flat().some((name) => /[\s/]|[^ -~]|\.$/.test(name.trim()))) {
    fail("program takes a bare name; what follows it goes under verb and args");
  }
  if (!rule.program && (rule.verb || rule.args || rule.unless_args)) fail("verb and args need a program");
  try {
    new RegExp(rule.content ?? "");
  } catch (error) {
    fail(`content: ${messageOf(error)}`);
  }
}

export const ruleSettings = settingsFile(
  "rules.jsonc",
  () => ({ rules: z.optional(z.array(ruleSchema())) }),
  ({ rules = [] }) => rules.forEach(checkRule),
);

/** `-f` is also found in `-rf`, and `--force` in `--force=yes`. */
function argumentTest(pattern: string): WordTest {
  // Most calls run another program, so the pattern is compiled on first use.
  const compiled = once(() => matcher(pattern.trim()));
  const inCluster = (arg: string): boolean =>
    /^-[A-Za-z]$/.test(pattern) && /^-[A-Za-z]{2,5}$/.test(arg) && arg.includes(pattern[1]);
  return (arg) => compiled()(arg) || inCluster(arg) || (pattern[0] === "-" && compiled()(arg.split("=")[0]));
}

function argumentsOf(run: Run): string[] {
  const git = gitCallOf(run);
  if (!git) return run.args;
  // A commit message is text, even if it is the very word that a rule looks for.
  const messages = git.values("-m", "--message");
  return [git.verb, ...git.args.filter((arg) => !messages.includes(arg))];
}

function anyOf(choices: string | string[], testOf: (choice: string) => WordTest): WordTest {
  const tests = [choices].flat().map(testOf);
  return (word) => tests.some((test) => test(word));
}

function runMatching({ program = [], verb, args = [], unless_args = [] }: Rule, runs: Run[]): Run | undefined {
  const pattern: CommandPattern = {
    program: anyOf(program, (name) => matcher(name.trim(), true)),
    leading: verb ? [anyOf(verb, (name) => (word) => name.trim().toLowerCase() === word.toLowerCase())] : [],
    required: args.map((choices) => anyOf(choices, argumentTest)),
    forbidden: unless_args.map(argumentTest),
  };
  return runs.find((run) => matchCommand(pattern, run, () => plainWords(argumentsOf(run))));
}

/** What in the call matches every condition of the rule: a run, a changed path, or both. */
export function matchOf(rule: Rule, call: Call): { run?: Run; path?: string } | undefined {
  const run = rule.program ? runMatching(rule, call.shell.runs) : undefined;
  if (rule.program && !run) return undefined;
  if (!rule.path && !rule.content) return { run };
  if (call.changes.length === 0) return undefined;
  const places = [rule.path ?? []].flat()
    .flatMap((pattern) => call.roots().map((root) => pathSetOf(pattern, root, homeFolder(call.env), call.foldsCase())));
  const count = (text = ""): number => {
    let found = 0;
    const search = (): number => found = text.match(new RegExp(rule.content ?? "", "gm"))?.length ?? 0;
    if (!finishesWithin(MAX_SEARCH_MS, search)) throw new TooSlow(`its pattern took over ${MAX_SEARCH_MS} ms`);
    return found;
  };
  for (const change of call.changes) {
    // An edit that only carries a match along, or takes one out, does not write it.
    if (rule.content && count(change.content) <= count(change.displaced)) continue;
    const path = rule.path ? places.map((place) => touchedPath(change, place, call)).find(Boolean) : change.path;
    if (path) return { run, path };
  }
}
