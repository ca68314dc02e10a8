/** `harness/data/team.jsonc`: who may review, and how long a claim lasts. */
import { filled, z } from "#kit/formats/schema.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { settingsFile } from "#kit/project/settings.ts";

const PUBLIC_KEY = /^(?:sk-)?(?:ssh|ecdsa)-[\w@.-]+ +[A-Za-z0-9+/]{40,}={0,2}(?: [^\r\n]*)?$/;

const reviewerSchema = () =>
  z.strictObject({
    name: filled(),
    aliases: z.optional(z.array(filled())),
    keys: z.optional(z.array(
      z.string().check(
        z.refine((key) => PUBLIC_KEY.test(key.trim()), {
          error: "expected the line of a public key, as in id_ed25519.pub",
        }),
      ),
    )),
  });

export const teamSettings = settingsFile("team.jsonc", () => ({
  reviewers: z.optional(z.array(z.union([filled(), reviewerSchema()], {
    error: 'expected a name, or { "name": ..., "keys": [the line of a public key] }',
  }))),
  reviewer_agents: z.optional(z.array(filled())),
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

interface Reviewer {
  names: string[];
  /** Each as its type and its text, without the comment. */
  keys: string[];
}

export const withoutComment = (key: string): string => key.trim().split(/\s+/).slice(0, 2).join(" ");

function rosterOf({ reviewers = [] }: Team): Reviewer[] {
  return reviewers.map((entry) => {
    const { name, aliases = [], keys = [] } = typeof entry === "string" ? { name: entry } : entry;
    return { names: [name, ...aliases].map(personOf), keys: keys.map(withoutComment) };
  });
}

const entriesFor = (team: Team, actor: string): Reviewer[] =>
  rosterOf(team).filter(({ names }) => names.includes(personOf(actor)));

export const keysOf = (team: Team, actor: string): string[] => entriesFor(team, actor).flatMap(({ keys }) => keys);

/** One key is enough: otherwise a forger would take the name of a reviewer who has none. */
export const needsSignatures = (team: Team): boolean => rosterOf(team).some(({ keys }) => keys.length > 0);

export const reviewerAgents = ({ reviewer_agents = ["rig:reviewer"] }: Team): string[] => reviewer_agents;

/** Why this reviewer's verdict does not count under the team profile, if it does not. `work` is what `authors` wrote. */
export function reviewerFault(team: Team, reviewer: string, authors: string[], work: string): string | undefined {
  const person = personOf(reviewer);
  const names = entriesFor(team, reviewer).flatMap((entry) => entry.names);
  if (names.length === 0) return `${person} is not among the reviewers in ${LAYOUT.settings}/team.jsonc`;
  const isAuthor = authors.some((author) => names.includes(personOf(author)));
  return isAuthor && !team.allow_self_review ? `${person} is the ${work}'s author` : undefined;
}
