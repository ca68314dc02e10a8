/** `undo.jsonc`: how much is kept, and for how long. */
import { whole, z } from "#kit/formats/schema.ts";
import { patternSchema } from "#kit/globs/path_patterns.ts";
import type { Call } from "#kit/hook.ts";
import { settingsFile } from "#kit/project/settings.ts";

export const MB = 2 ** 20;

export const undoSettings = settingsFile("undo.jsonc", () => ({
  days: z.optional(whole(1, 3650)),
  max_mb: z.optional(whole(1)),
  max_file_mb: z.optional(whole(1, 500)),
  keep_secrets: z.optional(z.boolean()),
  exclude: z.optional(z.array(patternSchema())),
}));

export function limitsOf(call: Call) {
  const { days = 7, max_mb = 500, max_file_mb = 20, keep_secrets = true, exclude = [] } = call.settings(undoSettings);
  return { days, bytes: max_mb * MB, fileBytes: max_file_mb * MB, keepsSecrets: keep_secrets, exclude };
}
