/** What a project leaves out of its audits: by a comment, or in its settings. Each suppression needs a reason. */
import { includesPath, pathSetOf as patternPlace } from "#kit/globs/path_patterns.ts";
import { join } from "#kit/util/path.ts";
import { type Finding, locationOf } from "../findings/findings.ts";
import type { Repo } from "../languages/repo.ts";
import type { Settings } from "../settings.ts";

const COMMENT = /zeugnis-ignore\b[ \t]*([\w,\t -]*?)[ \t]*(?::(.*?))?(?:\*\/\}?|-->)?[ \t]*$/i;

/** The reason for which a finding is suppressed, if it is. A comment counts on its line, or alone on the line above. */
export function suppressionOf(
  { id, category, evidence }: Finding,
  repo: Repo,
  { suppress = [] }: Settings,
  warn: (text: string) => void,
): string | undefined {
  const { file, line } = locationOf(evidence);
  const text = repo.text(file) ?? "";
  const lines = /zeugnis-ignore/i.test(text) ? text.split("\n") : [];
  const above = /^\s*(?:\/\/|\{?\/\*|#|<!--)/.test(lines[line - 2] ?? "") ? lines[line - 2] : "";
  for (
    const [, named, reason] of [lines[line - 1] ?? "", above].flatMap((each) =>
      [COMMENT.exec(each) ?? []].filter(({ length }) => length)
    )
  ) {
    if (named && !named.toLowerCase().split(/[\s,]+/).includes(category)) continue;
    if (reason?.trim()) return reason.trim();
    warn(`${evidence}: a suppression without a reason does not count; write "zeugnis-ignore ${category}: <why>"`);
  }
  return suppress.find((entry) =>
    (entry.id ?? id) === id && (entry.category ?? category) === category &&
    (!entry.path || includesPath(patternPlace(entry.path, repo.root, repo.root), join(repo.root, file)))
  )?.reason;
}
