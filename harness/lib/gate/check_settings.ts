/** `harness/data/checks.jsonc`: the commands that `verify` runs. */
import { filled, type Infer, z } from "#kit/formats/schema.ts";
import { patternSchema } from "#kit/globs/path_patterns.ts";
import { settingsFile } from "#kit/project/settings.ts";
import { Refusal } from "#kit/util/errors.ts";

const MAX_TIMEOUT_S = 86_400;

function checkSchema() {
  const seconds = z.number().check(
    z.refine((value) => value > 0 && value <= MAX_TIMEOUT_S, { error: `expected seconds, up to ${MAX_TIMEOUT_S}` }),
  );
  return z.strictObject({
    name: filled(),
    run: filled(),
    timeout_s: z.optional(seconds),
    skip: z.optional(filled()),
    paths: z.optional(z.array(patternSchema())),
  });
}

export type Check = Infer<ReturnType<typeof checkSchema>>;

export const checkSettings = settingsFile(
  "checks.jsonc",
  () => ({ checks: z.optional(z.array(checkSchema())) }),
  ({ checks = [] }) => {
    const twice = checks.find(({ name }, index) => checks.findIndex((other) => other.name === name) !== index);
    if (twice) throw new Refusal(`checks: two are called "${twice.name}"`);
  },
);
