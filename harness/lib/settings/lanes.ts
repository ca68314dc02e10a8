/** `harness/data/agent-lanes.jsonc`: for each agent type, the paths that it may write. */
import { z } from "#kit/formats/schema.ts";
import { patternSchema } from "#kit/globs/path_patterns.ts";
import type { Call } from "#kit/hook.ts";
import { settingsFile } from "#kit/project/settings.ts";

export const laneSettings = settingsFile("agent-lanes.jsonc", () => ({
  lanes: z.optional(z.record(z.string(), z.array(patternSchema()))),
}));

/** `docs` also covers a plugin's `p:docs`. */
export function laneOf(type: string, call: Call): string[] | undefined {
  const lanes = Object.entries(call.settings(laneSettings).lanes ?? {});
  const under = (name: string): string[] | undefined =>
    lanes.find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
  return under(type) ?? under(type.replace(/^.*:/, ""));
}
