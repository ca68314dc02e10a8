/** A rule's `text`. */
import { isKnown, shown } from "#kit/activity.ts";
import { peek } from "#kit/fs/files.ts";
import { join } from "#kit/util/path.ts";
import { excerpt } from "#kit/util/quote.ts";
import { matchesIn } from "./regexes.ts";
import { list, type Rule, type TextKind, textKindsOf } from "./rules.ts";
import type { TextsByKind } from "./texts.ts";

const MAX_QUOTED = 80;
const NAMES: Record<TextKind, string> = {
  commit: "the commit message",
  commit_body: "the commit message's body",
  branch: "the branch's name",
  tag: "the tag's name",
  pr_title: "the pull request's title",
  pr_body: "the pull request's body",
  comment: "the comment",
  reply: "the reply",
  command: "the command",
  path: "the path",
};

export interface TextFault {
  why: string;
  /** Nothing is known to be wrong, but not all could be checked. */
  isUnchecked?: boolean;
}

const quoted = (text: string): string => `"${excerpt(shown(text).trim(), MAX_QUOTED)}"`;

function headingsIn(markdown: string): string[] {
  const prose = markdown.replace(/<!--[^]*?-->|^```[^]*?^```/gm, "");
  return [...prose.matchAll(/^#{1,6}[ \t]+(.*\S)/gm)].map(([, heading]) => heading);
}

function templateFault(text: string, name: string, root: string): TextFault | undefined {
  const template = peek(join(root, name));
  if (template === undefined) return { why: `cannot be compared with ${name}, which is missing`, isUnchecked: true };
  const without = (some: string[], others: string[]): string | undefined =>
    some.find((heading) => !others.some((other) => other.toLowerCase() === heading.toLowerCase()));
  const [wanted, found] = [headingsIn(template), headingsIn(text)];
  const missing = without(wanted, found);
  // Headings below the template's own levels only structure a section.
  const level = Math.max(0, ...[...template.matchAll(/^#{1,6}(?= )/gm)].map(([marks]) => marks.length));
  const extra = without(headingsIn(text.replace(new RegExp(`^#{${level + 1},} .*`, "gm"), "")), wanted);
  if (missing) return { why: `lacks the heading ${quoted(missing)} of ${name}` };
  return extra ? { why: `has the heading ${quoted(extra)}, which ${name} does not` } : undefined;
}

function faultOf(rule: Rule, kind: TextKind, text: string, root: string): TextFault | undefined {
  const { must, must_not, template } = rule.text!;
  const found = list(must_not).flatMap((pattern) => matchesIn(text, pattern, rule.ignore_case))[0];
  // A command may hold a secret that only this rule recognises.
  if (found) return { why: kind === "command" ? "has what it must not" : `has ${quoted(found.text)}` };
  const isMet = (pattern: string): boolean =>
    matchesIn(text, pattern, rule.ignore_case)
      .some(({ index }) => index === 0 || kind !== "commit" || !/^(?:\(\?i\))?\^/.test(pattern));
  const lacking = list(must).find((pattern) => !isMet(pattern));
  const fault = lacking
    ? { why: `does not match /${lacking}/` }
    : template
    ? templateFault(text, template, root)
    : undefined;
  if (isKnown(text) || fault?.isUnchecked) return fault;
  const why = "cannot be known before the command runs; write it out, or put it in a file first";
  return fault ? { why } : must_not ? { why, isUnchecked: true } : undefined;
}

/** What is wrong with one of the texts that the rule is about. */
export function textFault(rule: Rule, texts: TextsByKind, root: string): TextFault | undefined {
  const faults = textKindsOf(rule).flatMap((kind) => {
    const fault = texts[kind] === undefined
      ? undefined
      : faultOf(rule, kind, texts[kind].replaceAll("\r\n", "\n"), root);
    return fault ? [{ ...fault, why: `${NAMES[kind]} ${fault.why}` }] : [];
  });
  return faults.find(({ isUnchecked }) => !isUnchecked) ?? faults[0];
}
