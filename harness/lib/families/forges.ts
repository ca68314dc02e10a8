/** What a forge keeps beside the commits, by its command line or its API, and what a registry has published. */
import { httpRequestOf, pathOfUrl } from "#kit/shell/programs/shipping/http.ts";
import { type Family, type Finding, rows, type Use } from "../packs/family.ts";

const DELETED =
  /^\/projects\/[^/]+$|\/(?:repos\/[^/]+\/[^/]+|repos\/[\uffff\ufffe]|api\/v4\/projects\/[^/]+|orgs\/[^/]+|(?:releases|tags|secrets|variables|environments|keys|hooks|packages|collaborators)\/.+|git\/refs\/.+)$/;
const PROTECTION =
  /\/(?:branches\/.+\/protection(?:\/.*)?|protected_branches\/.+|rulesets\/[^/]+|branch_protections\/.+)$/;
const MUTATION =
  /\bmutation\b[^]*\b(?:delete(?:Ref|BranchProtectionRule|RepositoryRuleset|Environment|Issue|ProjectV2)|projectDelete)\s*\(/;
const EXPOSES = /\b(?:private"?\s*[=:]\s*false|visibility"?\s*[=:]|archived"?\s*[=:]\s*true)/;

const LOOSENS = "would change who can see the repository or push to it";
const FORCES = "would overwrite a branch on the forge, and lose the commits that only it has";

function byApi({ run }: Use): Finding | undefined {
  const { method = "GET", urls = [], body = "" } = httpRequestOf(run) ?? {};
  const isClient = /^(?:gh|glab|tea|hub)$/.test(run.program);
  for (const url of method === "GET" ? [] : urls) {
    const path = pathOfUrl(url.replace(/^\//, ""));
    if (!isClient && !/github|gitlab|gitea|codeberg|\/api\/v[134]\/(?:repos|projects\/[^/]*%2F)/i.test(path)) continue;
    const found = { ignores: [body] };
    const opens = (method === "POST" && path.endsWith("/transfer")) ||
      (method !== "POST" &&
        (PROTECTION.test(path) || (/\/(?:repos\/[^/]+|projects)\/[^/]+$/.test(path) && EXPOSES.test(body))));
    if (opens) return { ...found, rule: "forge-access", what: LOOSENS };
    if (method === "PATCH" && path.includes("/git/refs/") && /\bforce"?\s*[=:]\s*true/.test(body)) {
      return { ...found, what: FORCES };
    }
    if (method === "DELETE" ? DELETED.test(path) : path.endsWith("/graphql") && MUTATION.test(body)) return found;
  }
}

const FORGE = {
  rule: "forge-delete",
  what: "would delete something on the forge that no clone holds",
  instead: "View it first, and ask the user whether it may go.",
  valued: "-R --repo",
};

export const FORGES: Family = [
  ...rows(FORGE, {
    "gh glab": {
      forms:
        "repo|project|release|secret|variable|issue|gist|ssh-key|gpg-key|deploy-key|codespace delete|delete-asset|remove, " +
        "repo deploy-key delete",
      find: byApi,
    },
    "tea hub": { forms: "repo|repos|release|releases delete|rm, delete", find: byApi },
    "curl wget http https xh": { find: byApi },
    gh: { forms: "repo sync --force", what: "would reset a branch, and lose the commits that only it has" },
  }),
  ...rows({ ...FORGE, rule: "forge-access", what: LOOSENS, instead: "Tell the user what you would change, and why." }, {
    "gh glab": "repo edit|update --visibility, repo archive|transfer|rename",
  }),
  ...rows({
    rule: "unpublish",
    what: "would withdraw a published version, which breaks those who depend on it",
    instead: "Publish a corrected version instead, or leave this to the user.",
  }, {
    "npm pnpm yarn": "unpublish, deprecate, owner rm|remove",
    "cargo gem": "yank !--undo",
    "dotnet nuget": "nuget delete, delete",
    mix: "hex.publish --revert, hex.retire !--unretire",
    pod: "trunk delete",
    "vsce ovsx": "unpublish",
    "crane skopeo oras": "delete, manifest delete",
  }),
];
