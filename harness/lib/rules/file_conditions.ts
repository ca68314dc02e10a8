/** What a rule asks of one changed file, wherever the change comes from. */
import { lineAt } from "#kit/util/text.ts";
import type { FileChange, Texts } from "../changes/file_change.ts";
import type { FileOutcome } from "./findings.ts";
import type { Places } from "./places.ts";
import { isIn, type Match, matchesIn } from "./regexes.ts";
import { regionsOf } from "./regions.ts";
import { list, namesDependency, readsContent, type Rule, textKindsOf } from "./rules.ts";
import { textFault } from "./text_conditions.ts";

const lineOf = (text: string, { index }: Match): string =>
  text.slice(text.lastIndexOf("\n", index - 1) + 1, (text.indexOf("\n", index + 1) + 1 || text.length + 1) - 1);

function found(rule: Rule, pattern: string, path: string, text: string): Match[] {
  const matches = matchesIn(text, pattern, rule.ignore_case);
  if (!rule.in || matches.length === 0) return matches;
  const regions = regionsOf(path, text);
  // A pattern such as `^\s*import` starts in the blank before what it is about.
  return matches.filter(({ index, text }) => list(rule.in).includes(regions[index + Math.max(0, text.search(/\S/))]));
}

/** Those of `some` that `others` does not match one for one. */
function beyond<T>(some: T[], others: string[], keyOf: (item: T) => string): T[] {
  const left = new Map<string, number>();
  for (const other of others) left.set(other, (left.get(other) ?? 0) + 1);
  return some.filter((item) => left.set(keyOf(item), (left.get(keyOf(item)) ?? 0) - 1).get(keyOf(item))! < 0);
}

/** A message gives the line and not the text, which may be a secret that only this rule recognises. */
function contentOutcome(rule: Rule, { path, status }: FileChange, { before, after, arePartial }: Texts): FileOutcome {
  const { content, unless_content, removes, contains, must_contain, ignore_case } = rule;
  const at = (text: string, { index }: Match): string => arePartial ? "" : ` at line ${lineAt(text, index)}`;
  let why: string | undefined;
  if (content) {
    const counted = (text: string): Match[] =>
      found(rule, content, path, text).filter((match) =>
        !unless_content || !isIn(lineOf(text, match), unless_content, ignore_case)
      );
    const now = counted(after);
    const old = now.length ? counted(before) : [];
    // An edit that only carries a match along, or takes one out, does not write it.
    if (now.length <= old.length) return { unfit: "content" };
    const [added] = beyond(now, old.map((match) => lineOf(before, match)), (match) => lineOf(after, match));
    why = `it adds a match of /${content}/${at(after, added)}`;
  }
  if (removes) {
    const kept = found(rule, removes, path, after).map(({ text }) => text.trim());
    const [gone] = beyond(found(rule, removes, path, before), kept, ({ text }) => text.trim());
    if (!gone) return { unfit: "removes" };
    why = `it removes or changes a match of /${removes}/${at(before, gone)}`;
  }
  if (contains && !isIn(status === "deleted" ? before : after, contains, ignore_case)) {
    return arePartial ? { isUnknown: true } : { unfit: "contains" };
  }
  if (!must_contain) return { why };
  if (arePartial) return { isUnknown: true };
  const lacking = list(must_contain).find((pattern) =>
    status !== "deleted" && !isIn(after, pattern, ignore_case) &&
    (status === "new" || why || isIn(before, pattern, ignore_case))
  );
  return lacking ? { why: `it leaves the file without /${lacking}/` } : { unfit: "must_contain" };
}

function hasStatus(rule: Rule, file: FileChange): boolean {
  return list(rule.file).some((kind) =>
    kind === "in-new-folder"
      ? file.status === "new" && file.isInNewFolder()
      : kind === file.status || (kind === "existing" && file.status === "deleted")
  );
}

/** All conditions but `path` and `changed`, which the caller has applied. */
export async function fileOutcome(rule: Rule, file: FileChange, places: Places): Promise<FileOutcome> {
  if (places.include(rule.unless_path, file.path)) return { unfit: "unless_path" };
  if (rule.file && !hasStatus(rule, file)) return { unfit: "file" };
  let outcome: FileOutcome = {};
  if (textKindsOf(rule).includes("path")) {
    const root = places.rootOf(file.path);
    const fault = root && file.status !== "deleted" && textFault(rule, { path: places.nameOf(file.path) }, root);
    if (!fault) return { unfit: "text" };
    outcome = { why: fault.why };
  }
  if (namesDependency(rule)) {
    outcome = (await import("./dependencies.ts")).manifestOutcome(rule, file);
    if (!("why" in outcome)) return outcome;
  }
  if (!readsContent(rule)) return outcome;
  const texts = file.texts();
  return texts ? contentOutcome(rule, file, texts) : { isUnknown: true };
}
