/** `harness/data/skill-chains.jsonc`: the orders in which skills are meant to follow each other. */
import { z } from "#kit/formats/schema.ts";
import { settingsFile } from "#kit/project/settings.ts";

export const DEFAULT_CHAINS = [["plan", "cook", "test", "review", "ship"], ["test", "cook"], ["review", "cook"]];

export const chainSettings = settingsFile("skill-chains.jsonc", () => ({
  chains: z.optional(z.array(
    z.array(z.string()).check(
      z.refine((chain) => chain.length > 1 && chain.every((name) => name.trim()), {
        error: "needs two or more skill names",
      }),
    ),
  )),
}));

/** `/RIG:plan` is `rig:plan`, and a name without a plugin stands for that skill in any. */
export function isSameSkill(a: string, b: string): boolean {
  const [x, y] = [a, b].map((name) => name.trim().replace(/^\//, "").toLowerCase());
  return x === y || x.endsWith(`:${y}`) || y.endsWith(`:${x}`);
}
