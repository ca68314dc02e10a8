/** `harness/data/agent-lanes.jsonc`: for each agent type, the paths that it may write. */
import { patternSchema } from "#kit/glob.ts";
import { z } from "#kit/schema.ts";
import { settingsFile } from "#kit/settings.ts";

export const laneSettings = settingsFile("agent-lanes.jsonc", () => ({
  lanes: z.optional(z.record(z.string(), z.array(patternSchema()))),
}));
