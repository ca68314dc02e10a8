/** Works with the project's own rules: drafts them from prose, tries a draft, and checks commits, coverage and use. */
import { command, type Context, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { harnessOf, loadHooks, unitsOf } from "#kit/engine/registry.ts";
import { readValidText, replaceFile } from "#kit/fs/files.ts";
import type { Project } from "#kit/project/project.ts";
import { readSettings } from "#kit/project/settings.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { Unreadable, UsageError } from "#kit/util/errors.ts";
import { join, resolve } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { plural } from "#kit/util/text.ts";
import { CLASSES, coverageOf, staleLine } from "../lib/prose/coverage.ts";
import { draftsFor } from "../lib/prose/drafter.ts";
import { trialsOf } from "../lib/prose/trial.ts";
import { describeRule, DRAFT, readDraft, requireDraft, withAdded } from "../lib/rules/draft.ts";
import { exampleProblems, problemsOfAll } from "../lib/rules/examples.ts";
import { History, MAX_COMMITS, showsInHistory } from "../lib/rules/history.ts";
import { type Rule, type RuleSettings, ruleSettings } from "../lib/rules/rules.ts";
import { usageOf } from "../lib/rules/usage.ts";

const RECENT_COMMITS = 100;
const MAX_SHOWN = 3;
const DAY_MS = 86_400_000;

type Verb = (context: Context, project: Project, current: RuleSettings) => number | Promise<number>;

const merged = (current: RuleSettings, draft: RuleSettings = {}): RuleSettings => ({
  rules: [
    ...current.rules?.filter(({ id }) => !draft.rules?.some((rule) => rule.id === id)) ?? [],
    ...draft.rules ?? [],
  ],
  sentences: [...current.sentences ?? [], ...draft.sentences ?? []],
});

const draft: Verb = async (context, project, current) => {
  const known = merged(current, readDraft(project.root, current));
  const open = coverageOf(project.root, known).sentences.filter((sentence) => sentence.class === "unclassed");
  const conditionsOf = (rule: Rule): string =>
    JSON.stringify({ ...rule, id: 0, message: 0, cites: 0, must_match: 0, must_not_match: 0 });
  const drafted: Rule[] = [];
  for (const rule of open.flatMap(draftsFor)) {
    const all = [...known.rules!, ...drafted];
    if (all.some((other) => conditionsOf(other) === conditionsOf(rule))) continue;
    const stem = rule.id;
    for (let count = 2; all.some(({ id }) => id === rule.id); count++) rule.id = `${stem}-${count}`;
    // A sentence that was misread shows in its examples, and is left to a reader.
    if ((await exampleProblems(rule, project, context.env)).length === 0) drafted.push(rule);
  }
  const path = join(project.root, DRAFT);
  if (drafted.length) replaceFile(path, withAdded(path, { rules: drafted }));
  const left =
    open.filter(({ file, text }) => !drafted.some(({ cites }) => cites!.file === file && cites!.sentence === text))
      .length;
  context.report({ version: 1, draft: DRAFT, drafted, unclassed: left }, [
    ...drafted.flatMap((rule) => describeRule(rule, current)),
    drafted.length
      ? `Added ${plural(drafted.length, "rule")} to ${DRAFT}. \`rules try\` shows what they would have stopped.`
      : "No plain sentence is left to draft.",
    `${plural(left, "sentence")} ${
      left === 1 ? "needs" : "need"
    } a reader: \`rules coverage --draft\` lists them, and /rig:adopt goes through them.`,
  ]);
  return 0;
};

const tryDraft: Verb = async (context, project, current) => {
  const drafted = requireDraft(project.root, current);
  const wrong = [
    ...await problemsOfAll(drafted.rules, project, context.env),
    ...coverageOf(project.root, drafted).stale.map(staleLine),
  ];
  const guard = (await loadHooks(unitsOf(harnessOf(import.meta)))).find(({ name }) => name === "rule_guard")!;
  const trials = await trialsOf(
    drafted.rules,
    project,
    context.env,
    guard,
    context.count("commits", MAX_COMMITS) ?? RECENT_COMMITS,
  );
  const stopped = (found: string[] | undefined, total: number, what: string): string[] =>
    found
      ? [
        `  ${found.length} of ${plural(total, what)}`,
        ...[...new Set(found)].slice(0, MAX_SHOWN).map((each) => `      ${each}`),
      ]
      : [];
  context.report(
    { version: 1, ok: wrong.length === 0, wrong, ...trials },
    [
      ...trials.rules.flatMap(({ rule, calls, commits }) => [
        calls || commits ? `${rule} would have stopped` : `${rule} goes by evidence that the past does not hold`,
        ...stopped(calls, trials.calls, "past call"),
        ...stopped(commits, trials.commits, "recent commit"),
      ]),
      ...trials.problems.slice(0, MAX_SHOWN).map((problem) => `Not judged: ${problem}`),
      ...wrong.map((problem) => `WRONG: ${problem}`),
      wrong.length
        ? `Mend ${DRAFT}, and try again.`
        : "Every example and citation holds. A human can take the draft with accept_rules.",
    ].map(printable),
  );
  return wrong.length ? 1 : 0;
};

const coverage: Verb = (context, project, current) => {
  const settings = context.flag("draft") ? merged(current, readDraft(project.root, current)) : current;
  const only = context.value("only");
  if (only !== undefined && !CLASSES.some((name) => name === only)) {
    throw new UsageError(unknownName("class", only, [...CLASSES]));
  }
  const { sentences, stale } = coverageOf(project.root, settings);
  const counts = Object.fromEntries(
    CLASSES.map((name) => [name, sentences.filter((each) => each.class === name).length]),
  );
  const listed = sentences.filter((each) => !only || each.class === only).map(({ lead: _, kind: __, ...rest }) => rest);
  context.report(
    { version: 1, ok: stale.length === 0, counts, sentences: listed, stale },
    [
      ...listed.flatMap(({ file, line, text, rules, class: name }, at) => [
        ...listed[at - 1]?.file === file ? [] : [file],
        `${`${line}`.padStart(5)}  ${name.padEnd(9)}  ${text}${rules.length ? `  [${rules.join(", ")}]` : ""}`,
      ]),
      `${plural(sentences.length, "sentence")}: ${counts.enforced} enforced, ${counts.linter} left to a linter, ` +
      `${counts.judgement} a matter of judgement, ${counts.unclassed} not yet classed.`,
      ...stale.map((each) => `FAILED: ${staleLine(each)}`),
    ].map(printable),
  );
  return stale.length ? 1 : 0;
};

const check: Verb = async (context, project, { rules = [] }) => {
  const { value, cwd, env } = context;
  const [base, bodyFile] = [value("base"), value("body-file")];
  if (!base) throw new UsageError("check needs --base");
  const pr_body = bodyFile === undefined ? undefined : readValidText(resolve(cwd, bodyFile));
  if (bodyFile !== undefined && pr_body === undefined) throw new Unreadable(`${bodyFile}: no such file`);
  const texts = { pr_title: value("title"), pr_body, branch: value("branch") };
  const breaches = await new History(project, env, rules).inRange(base, value("head") ?? "HEAD", texts);
  const not_applied = rules.filter((rule) => !showsInHistory(rule, texts)).map(({ id }) => id);
  const failed = breaches.filter(({ fails }) => fails).length;
  context.report({ version: 1, ok: failed === 0, breaches, not_applied }, [
    ...breaches.map(({ action, reason }) => `${action}: ${reason}`),
    ...not_applied.length
      ? [printable(`Not applied, as they are about what an agent does: ${not_applied.join(", ")}`)]
      : [],
    `rules check ${failed ? `FAILED: ${plural(failed, "finding")}` : "OK"}, of ${
      plural(rules.length - not_applied.length, "rule")
    } applied`,
  ]);
  return failed ? 1 : 0;
};

const report: Verb = (context, project, { rules = [] }) => {
  const since = new Date(Math.max(0, Date.now() - (context.count("days") ?? Infinity) * DAY_MS)).toISOString();
  const usage = usageOf(project, rules, since);
  const width = Math.max(4, ...rules.map(({ id }) => id.length));
  const row = (rule: string, numbers: (string | number)[], rest: string): string =>
    printable(`${rule.padEnd(width)}${numbers.map((each) => `${each}`.padStart(12)).join("")}  ${rest}`.trimEnd());
  context.report({ version: 1, ...usage }, [
    row("rule", ["denied", "asked", "warned", "overridden"], "last"),
    ...usage.rules.map(({ rule, denied, asked, warned, overridden, last, note }) =>
      row(rule, [denied, asked, warned, overridden], [last?.slice(0, 10), note].filter(Boolean).join("  "))
    ),
    usage.first
      ? `From this clone's trace since ${usage.first.slice(0, 10)}.`
      : "This clone's trace has nothing from that time.",
    ...usage.torn ? [`${plural(usage.torn, "line")} of it could not be read.`] : [],
  ]);
  return 0;
};

const VERBS: Record<string, [Verb, options: string[]]> = {
  draft: [draft, []],
  try: [tryDraft, ["commits"]],
  coverage: [coverage, ["draft", "only"]],
  check: [check, ["base", "head", "title", "body-file", "branch"]],
  report: [report, ["days"]],
};

export const script = command({
  summary: "Drafts rules from CLAUDE.md and its kin, tries a draft, and checks commits, coverage and use.",
  operands: "<verb>",
  options: {
    "--commits <n>": `try: how many recent commits (${RECENT_COMMITS})`,
    "--draft": "coverage: count the draft too",
    "--only <class>": `coverage: list only one of ${CLASSES.join(", ")}`,
    "--base <ref>": "check: what the branch is to be merged into",
    "--head <ref>": "check: the branch's tip (HEAD)",
    "--title <text>": "check: the pull request's title",
    "--body-file <file>": "check: the pull request's body",
    "--branch <name>": "check: the branch's name",
    "--days <n>": "report: only the last n days",
    ...JSON_OPTION,
    ...ROOT_OPTION,
  },
  details: `
  draft     writes a rule for each plain sentence to ${DRAFT}
  try       judges the draft's examples, and shows what it would have stopped
  coverage  lists each sentence by class; fails when a cited one has changed or gone
  check     applies the rules to a range of commits; fails on a denial
  report    shows how often each rule has fired, and was overridden`,
  run(context): number | Promise<number> {
    const [name] = context.operands;
    if (!Object.hasOwn(VERBS, name)) throw new UsageError(unknownName("verb", name, Object.keys(VERBS)));
    const [verb, own] = VERBS[name];
    const stray = Object.values(VERBS).flatMap(([, options]) => options).find((option) =>
      context.flag(option) && !own.includes(option)
    );
    if (stray) throw new UsageError(`--${stray} does not go with ${name}`);
    const project = context.project();
    return verb(context, project, readSettings(project.root, ruleSettings).value);
  },
});

runScriptIfMain(import.meta, script);
