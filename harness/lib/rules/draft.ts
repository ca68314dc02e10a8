/** `rules.draft.jsonc`: rules that anyone may propose, and that only a human moves into the settings. */
import { setJson, usersText } from "#kit/formats/json_edit.ts";
import { readValidText } from "#kit/fs/files.ts";
import { MAX_SETTINGS_BYTES } from "#kit/project/settings.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { DRAFT } from "./diffs.ts";
import { type Rule, type RuleSettings, ruleSettings } from "./rules.ts";

export { DRAFT };

const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** What the draft has and the settings lack. Undefined where there is no draft. */
export function readDraft(
  root: string,
  current: RuleSettings,
): Required<Pick<RuleSettings, "rules" | "sentences">> | undefined {
  try {
    const text = readValidText(join(root, DRAFT), MAX_SETTINGS_BYTES);
    const draft = text === undefined ? undefined : ruleSettings.parse(text);
    const fresh = <T>(some: T[] = [], old: T[] = []): T[] =>
      some.filter((each) => !old.some((other) => isSame(each, other)));
    return draft && { rules: fresh(draft.rules, current.rules), sentences: fresh(draft.sentences, current.sentences) };
  } catch (error) {
    throw new Refusal(`${DRAFT}: ${printable(messageOf(error))}`);
  }
}

export function requireDraft(root: string, current: RuleSettings): NonNullable<ReturnType<typeof readDraft>> {
  const draft = readDraft(root, current);
  if (!draft) throw new Refusal(`${DRAFT}: no such file. \`rules draft\` or /rig:adopt writes one.`);
  return draft;
}

/** The file's text with these added, and its comments kept. An entry takes the place of one with its id or sentence. */
export function withAdded(path: string, { rules = [], sentences = [] }: RuleSettings): string {
  let text = usersText(path) || '{\n  "version": 1\n}\n';
  const old = ruleSettings.parse(text);
  for (const rule of rules) {
    text = setJson(text, [
      "rules",
      old.rules?.findIndex(({ id }) => id === rule.id) ?? -1,
    ], rule);
  }
  for (const entry of sentences) {
    const at = old.sentences?.findIndex(({ file, sentence }) => file === entry.file && sentence === entry.sentence);
    text = setJson(text, ["sentences", at ?? -1], entry);
  }
  ruleSettings.parse(text);
  return text;
}

export function describeRule(rule: Rule, current: RuleSettings): string[] {
  const { id, action, message, cites, must_match: _, must_not_match: __, ...conditions } = rule;
  const old = current.rules?.find((each) => each.id === id);
  return [
    `${id} (${action})${old ? ", which REPLACES the rule of that id" : ""}`,
    ...cites ? [`  ${cites.file} says: ${cites.sentence}`] : [],
    `  when: ${JSON.stringify(conditions)}`,
    ...message === cites?.sentence ? [] : [`  the agent is told: ${message}`],
  ].map(printable);
}
