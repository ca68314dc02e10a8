/** `harness/data/team.jsonc`: who may review, and how long a claim lasts. */
import { filled, z } from "#kit/formats/schema.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { settingsFile } from "#kit/project/settings.ts";

export const teamSettings = settingsFile("team.jsonc", () => ({
  reviewers: z.optional(z.array(filled())),
  allow_self_review: z.optional(z.boolean()),
  claims: z.optional(z.strictObject({
    lease_s: z.optional(
      z.number().check(z.refine((value) => Number.isInteger(value) && value > 0, { error: "expected 1, 2, 3..." })),
    ),
  })),
}));

export type Team = ReturnType<typeof teamSettings.parse>;

/** The person behind an actor: `User:Ada@example.com/agent:p:worker` is `ada@example.com`. */
function personOf(actor: string): string {
  return actor.trim().toLowerCase().replace(/^user:\s*/, "").replace(/\/agent:.*/, "");
}

/** Why this reviewer's verdict does not count under the team profile, if it does not. */
export function reviewerFault(
  { reviewers = [], allow_self_review }: Team,
  reviewer: string,
  author: string,
): string | undefined {
  const person = personOf(reviewer);
  if (!reviewers.map(personOf).includes(person)) {
    return `${person} is not among the reviewers in ${LAYOUT.settings}/team.jsonc`;
  }
  return person === personOf(author) && !allow_self_review ? `${person} is the plan's author` : undefined;
}
