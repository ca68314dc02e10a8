/** `harness/data/rules.jsonc`: the project's own rules, as they are written. plugins/rig/rules.md says what each key means. */
import { STAGES } from "#kit/engine/shipping_stages.ts";
import { filled, type Infer, oneOrMany, type Schema, z } from "#kit/formats/schema.ts";
import { patternSchema } from "#kit/globs/path_patterns.ts";
import { type SettingsFile, settingsFile } from "#kit/project/settings.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { regexOf } from "./regexes.ts";

export const TEXT_KINDS = [
  "commit",
  "commit_body",
  "branch",
  "tag",
  "pr_title",
  "pr_body",
  "comment",
  "reply",
  "command",
  "path",
] as const;
export type TextKind = typeof TEXT_KINDS[number];
export type Moment = typeof STAGES[number] | "stop";

export const list = <T>(value: T | T[] | undefined): T[] =>
  value === undefined ? [] : Array.isArray(value) ? value : [value];

const notEmpty = z.refine((value: unknown) => list(value).length > 0, { error: "must not be empty" });

function some<const T extends readonly string[]>(values: T): Schema<T[number] | T[number][]> {
  return z.union([z.enum(values), z.array(z.enum(values))], { error: `expected one or more of ${values.join(", ")}` })
    .check(notEmpty);
}

function stepSchema() {
  const texts = z.record(z.string(), z.string());
  return z.union([
    filled(),
    z.strictObject({ path: filled(), content: z.optional(z.string()) }),
    z.strictObject({ tool: filled(), input: z.optional(z.looseObject({})) }),
    z.strictObject({ read: filled() }),
    z.strictObject({ skill: filled() }),
    z.strictObject({ stop: z.string() }),
    z.strictObject({ failed: filled() }),
    z.strictObject({ agent: filled() }),
    z.strictObject({ given: texts }),
    z.strictObject({ env: texts }),
    z.strictObject({ branch: filled() }),
    z.strictObject({ git_config: texts }),
  ], { error: 'expected a command, { "path", "content" }, or another kind of step' });
}
export type Step = Infer<ReturnType<typeof stepSchema>>;

const citationSchema = () => ({ file: filled(), sentence: filled() });

function ruleSchema() {
  const words = z.optional(oneOrMany(filled()));
  const paths = z.optional(oneOrMany(patternSchema()));
  const fields = z.optional(z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])));
  const step = stepSchema();
  const example = z.union([step, z.array(step).check(notEmpty)], {
    error: 'expected a command, { "path", "content" }, or a list of steps',
  });
  const examples = z.optional(
    z.array(example).check(z.refine((all) => all.length > 0, { error: "needs at least one example" })),
  );
  return z.strictObject({
    id: filled(),
    action: z.enum(["deny", "ask", "warn"]),
    message: filled(),
    cites: z.optional(z.strictObject(citationSchema())),
    program: words,
    verb: words,
    args: z.optional(z.array(oneOrMany(filled()))),
    unless_args: z.optional(z.array(filled())),
    operands: z.optional(z.enum(["none", "some"])),
    output: z.optional(some(["shown", "pipe", "file"])),
    via: words,
    unless_via: words,
    env: words,
    unless_env: words,
    folder: paths,
    unless_folder: paths,
    branch: words,
    unless_branch: words,
    remote: words,
    unless_remote: words,
    base: words,
    unless_base: words,
    tool: words,
    unless_tool: words,
    input: fields,
    unless_input: fields,
    dependency: words,
    unless_dependency: words,
    path: paths,
    changed: paths,
    unless_path: paths,
    file: z.optional(some(["new", "existing", "deleted", "read", "in-new-folder"])),
    content: z.optional(filled()),
    unless_content: z.optional(filled()),
    removes: z.optional(filled()),
    contains: z.optional(filled()),
    must_contain: words,
    in: z.optional(some(["code", "string", "comment"])),
    ignore_case: z.optional(z.boolean()),
    text: z.optional(
      z.strictObject({ of: some(TEXT_KINDS), must: words, must_not: words, template: z.optional(filled()) }),
    ),
    before: z.optional(some([...STAGES, "stop"])),
    needs: z.optional(z.strictObject({
      ran: z.optional(
        z.union([filled(), z.array(oneOrMany(filled()))], { error: "expected a command or a list of commands" }),
      ),
      failed: words,
      folder: z.optional(filled()),
      on: paths,
      changed: paths,
      read: words,
      exists: words,
      skill: words,
      agent: words,
    })),
    once: z.optional(z.boolean()),
    must_match: examples,
    must_not_match: examples,
  });
}

export type Rule = Infer<ReturnType<typeof ruleSchema>>;

export const textKindsOf = ({ text }: Rule): TextKind[] => list(text?.of);
/** It looks at what files hold, and not only at where they are. */
export const readsContent = (rule: Rule): boolean =>
  !!(rule.content ?? rule.removes ?? rule.contains ?? rule.must_contain);
export const namesDependency = (rule: Rule): boolean => !!(rule.dependency ?? rule.unless_dependency);
export const isAboutFiles = (rule: Rule): boolean =>
  !!(rule.path ?? rule.changed ?? rule.unless_path ?? rule.file) || readsContent(rule) || namesDependency(rule) ||
  textKindsOf(rule).includes("path");
export const isAboutCalls = (rule: Rule): boolean =>
  !!(rule.program ?? rule.tool ?? rule.unless_tool ?? rule.input ?? rule.via ?? rule.remote ?? rule.unless_remote ??
    rule.base ?? rule.unless_base);

/** The stages, or the stop, that the rule waits for. */
export const momentsOf = (rule: Rule): Moment[] =>
  rule.before ? list(rule.before) : rule.changed && !isAboutCalls(rule) ? ["commit", "stop"] : [];

/** A rule on what is written is applied to the diff too, as a script may write where no hook sees it. */
export const isRechecked = (rule: Rule): boolean =>
  !rule.before && !rule.changed && !rule.needs && !isAboutCalls(rule) && !list(rule.file).includes("read") &&
  (readsContent(rule) || namesDependency(rule) || !!rule.file || textKindsOf(rule).includes("path"));

/** A shell's operator outside quotes, which no single run could match. */
const JOINS = /^(?:[^"']|"[^"]*"|'[^']*')*?[&|;<>]/;

function problemOf(rule: Rule): string | undefined {
  const { text, needs, program } = rule;
  const kinds = textKindsOf(rule);
  if (!isAboutCalls(rule) && !isAboutFiles(rule) && !text && !rule.before) {
    return "it needs a program, a path or a content, or a tool, a text or a before";
  }
  if (list(program).some((name) => /\s|[^ -~]|[./]$/.test(name.trim()))) {
    return "program takes a bare name or a path; what follows it goes under verb and args";
  }
  if (!program && (rule.verb || rule.args || rule.unless_args)) return "verb and args need a program";
  if (!program && (rule.operands || rule.output || rule.unless_via)) {
    return "operands, output and unless_via need a program";
  }
  if (rule.path && (rule.before || rule.changed)) {
    return 'with "before" or "changed", name the files under "changed" alone';
  }
  if ((rule.before || rule.changed) && list(rule.file).includes("read")) return '"file": "read" goes with "path"';
  if (list(rule.before).includes("stop") && isAboutCalls(rule)) return "a stop has no program, tool, remote or base";
  if ((rule.in && !rule.content && !rule.removes) || (rule.unless_content && !rule.content)) {
    return '"in" and "unless_content" need a "content"';
  }
  if (text && !text.must && !text.must_not && !text.template) return "text needs must, must_not or template";
  if (kinds.length > 1 && (kinds.includes("path") || kinds.includes("reply"))) {
    return "text: path and reply each need a rule of their own";
  }
  if (kinds.includes("reply") && (isAboutCalls(rule) || isAboutFiles(rule) || rule.before || needs)) {
    return "a rule on the reply takes no other condition";
  }
  if (needs && !(needs.ran || needs.failed) && (needs.folder || needs.on)) {
    return "needs: folder and on go with ran or failed";
  }
  const joined = [...list(needs?.ran).flat(), ...list(needs?.failed)].find((command) => JOINS.test(command));
  if (joined) {
    return `needs: "${joined}" is more than one plain command. List each by itself, and name a folder under "folder"`;
  }
  if (needs && Object.keys(needs).length === 0) return "needs is empty";
  if (needs?.changed && !rule.before && !rule.changed) return 'needs.changed goes with "changed" or "before"';
}

function patternsOf(
  { content, unless_content, removes, contains, must_contain, text, input, unless_input }: Rule,
): [string, unknown][] {
  const keys = { content, unless_content, removes, contains, must_contain, must: text?.must, must_not: text?.must_not };
  return Object.entries({
    ...keys,
    input: Object.values({ ...input }),
    unless_input: Object.values({ ...unless_input }),
  });
}

function checkRules(rules: Rule[]): void {
  const ids = new Set<string>();
  for (const rule of rules) {
    let problem = ids.has(rule.id) ? "its id is used twice" : problemOf(rule);
    ids.add(rule.id);
    const hasPatterns = readsContent(rule) || rule.text || rule.input || rule.unless_input;
    for (const [key, patterns] of hasPatterns ? patternsOf(rule) : []) {
      try {
        for (const pattern of list(patterns)) if (typeof pattern === "string") regexOf(pattern);
      } catch (error) {
        problem ??= `${key}: ${messageOf(error)}`;
      }
    }
    if (problem) throw new Refusal(`rule "${rule.id}": ${problem}`);
  }
}

const shape = () => ({
  rules: z.optional(z.array(ruleSchema())),
  /** The sentences of the instruction files that no rule is meant to enforce. */
  sentences: z.optional(z.array(z.strictObject({ ...citationSchema(), left_to: z.enum(["linter", "judgement"]) }))),
});

export const ruleSettings = settingsFile(
  "rules.jsonc",
  shape,
  ({ rules = [] }, knownValid) => checkRules(knownValid ? [] : rules),
);
export type RuleSettings = typeof ruleSettings extends SettingsFile<infer Value> ? Value : never;
