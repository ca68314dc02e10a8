/** The schema of `task-store.jsonc`. It stands apart from the client, so that reading it brings no network code along. */
import { type Schema, z } from "#kit/formats/schema.ts";
import { settingsFile } from "#kit/project/settings.ts";
import { Refusal } from "#kit/util/errors.ts";
import { findSecrets } from "#kit/util/secrets.ts";

const MAX_TIMEOUT_S = 300;

function isSafeAddress(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname, username, password, search, hash } = new URL(text);
  const loopback = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
  return (protocol === "https:" || (protocol === "http:" && loopback)) && !(username || password || search || hash);
}

const text = (test: (value: string) => boolean, error: string): Schema<string> =>
  z.string().check(z.refine(test, { error }));

export const taskStoreSettings = settingsFile("task-store.jsonc", () => ({
  provider: z.optional(z.enum(["github", "none"])),
  github: z.optional(z.strictObject({
    repo: text((repo) => /^[\w-]+\/(?!\.\.?$)[\w.-]+$/.test(repo.trim()), 'expected "owner/name"'),
    token_env: z.optional(text(
      (name) => /^[A-Za-z_]\w*$/.test(name) && !/^[0-9a-f]{40}$/.test(name) && findSecrets(name).length === 0,
      "expected the name of an environment variable, never the token itself",
    )),
    base_url: z.optional(text(isSafeAddress, "expected an https address with no password or query")),
    api_version: z.optional(text((date) => /^\d{4}-\d\d-\d\d$/.test(date), "expected a date such as 2022-11-28")),
  })),
  timeout_s: z.optional(
    z.number().check(z.refine((seconds) => seconds > 0 && seconds <= MAX_TIMEOUT_S, {
      error: `expected more than 0 and at most ${MAX_TIMEOUT_S}`,
    })),
  ),
  mirror_claims: z.optional(z.boolean()),
}), ({ provider, github }) => {
  if (provider === "github" && !github) throw new Refusal('github: missing; expected { "repo": "owner/name" }');
});
