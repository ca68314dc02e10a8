/** What a project leaves out of its audits: by a comment, or in `.zeugnis.jsonc`. Each suppression needs a reason. */
import { readDocument } from "#kit/documents.ts";
import { messageOf, Unreadable } from "#kit/errors.ts";
import { exists } from "#kit/files.ts";
import { holds, patternSchema, placeOf as patternPlace } from "#kit/glob.ts";
import { join } from "#kit/path.ts";
import { filled, type Infer, respelled, validate, z } from "#kit/schema.ts";
import { type Finding, placeOf } from "./findings.ts";
import type { Repo } from "./repo.ts";

const COMMENT = /zeugnis-ignore\b[ \t]*([\w,\t -]*?)[ \t]*(?::(.*?))?(?:\*\/\}?|-->)?[ \t]*$/i;

const schema = z.strictObject({
  version: z.optional(z.literal(1)),
  exclude: z.optional(z.array(patternSchema())),
  suppress: z.optional(z.array(
    z.strictObject({
      id: z.optional(filled()),
      category: z.optional(filled()),
      path: z.optional(patternSchema()),
      reason: filled(),
    })
      .check(
        z.refine(({ id, category, path }) => !!(id ?? category ?? path), {
          error: "needs an id, a category or a path",
        }),
      ),
  )),
});

export type Suppressions = Infer<typeof schema>;

export function readSuppressions(root: string): Suppressions {
  const file = join(root, ".zeugnis.jsonc");
  const value = exists(file) ? readDocument(file) : {};
  try {
    return validate(schema, respelled(schema, value));
  } catch (error) {
    throw new Unreadable(`${file}: ${messageOf(error)}`);
  }
}

/** The reason for which a finding is suppressed, if it is. A comment counts on its line, or alone on the line above. */
export function suppressionOf(
  { id, category, evidence }: Finding,
  repo: Repo,
  { suppress = [] }: Suppressions,
  warn: (text: string) => void,
): string | undefined {
  const { file, line } = placeOf(evidence);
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
    (!entry.path || holds(patternPlace(entry.path, repo.root, repo.root), join(repo.root, file)))
  )?.reason;
}
