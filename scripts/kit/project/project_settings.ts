/**
 * `harness/data/project.jsonc`: what several hooks need to know about the project.
 *
 * ```ts
 * call.settings(projectSettings).profile === "team";
 * ```
 */
import { filled, z } from "../formats/schema.ts";
import { settingsFile } from "./settings.ts";

export const PROFILES = ["solo", "team"] as const;
export type Profile = typeof PROFILES[number];

export const projectSettings = settingsFile("project.jsonc", () => {
  const names = z.optional(z.array(filled()));
  const count = z.number().check(
    z.refine((value) => Number.isInteger(value) && value >= 0, { error: "expected 0, 1, 2..." }),
  );
  return {
    profile: z.optional(z.enum(PROFILES)),
    protected_refs: names,
    secret_files: names,
    readable_files: names,
    wrappers: z.optional(
      z.record(z.string(), z.strictObject({ verbs: names, valued: names, skip: z.optional(count) })),
    ),
  };
});
