/** The cycle's bounds, and the project's settings for the audits, the cycle and the guards. */
import { readDocument } from "#kit/formats/json_documents.ts";
import { isBlank } from "#kit/formats/jsonc.ts";
import { filled, type Infer, validate, whole, withKnownSpelling, z } from "#kit/formats/schema.ts";
import { exists, peek } from "#kit/fs/files.ts";
import { patternSchema } from "#kit/globs/path_patterns.ts";
import { messageOf, Unreadable } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { SETTINGS } from "./guarding.ts";

export const BOUNDS = { maxPasses: { usual: 5, ceiling: 20 }, maxReopens: { usual: 3, ceiling: 10 } };

const schema = z.strictObject({
  version: z.optional(z.literal(1)),
  refuseInstalls: z.optional(z.enum(["scoped", "always"])),
  maxPasses: z.optional(whole(1, BOUNDS.maxPasses.ceiling)),
  maxReopens: z.optional(whole(1, BOUNDS.maxReopens.ceiling)),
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

export type Settings = Infer<typeof schema>;

export function readSettings(root: string): Settings {
  const file = join(root, SETTINGS);
  const value = exists(file) && !isBlank(peek(file) ?? "unread") ? readDocument(file) : {};
  try {
    return validate(schema, withKnownSpelling(schema, value));
  } catch (error) {
    throw new Unreadable(`${file}: ${messageOf(error)}`);
  }
}
