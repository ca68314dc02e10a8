/** Clouds and hosting platforms, by the grammar of their commands: a service that is new tomorrow is covered too. */
import { type Family, type Finding, rows, type Use } from "../packs/family.ts";

const DELETES =
  /^(?:(?:batch-|force-|admin-|bulk-)?(?:delete|destroy|terminate|purge|deregister)(?:-.*)?|rm|rb|del|remove|remove-all|deletefile|drop|schedule-key-deletion|close-account)$/;
/** What follows one of these is its operands, whatever they are called. */
const OTHER_VERB =
  /^(?:list|ls|describe|get|show|create|add|update|set|deploy|run|exec|execute|ssh|logs?|read|cp|cat|help|invoke|put|wait|query|search|dev|shell|console|find|open|link|pull|push|api|tail|sync|rsync|copy)(?:-.*)?$/;
/** These groups of commands change the tool's own settings on this machine. */
const LOCAL =
  /^(?:config|configure|auth|components|extension|plugins?|alias|cache|context|profile|completion|topic|skills?|mcp|local|telemetry)$/;
/** Labels, caches, single messages and the like are put back in a moment. */
const TRIFLE =
  /(?:^|-)(?:tags?|tagging|labels?|message|message-batch|change-set|cache|cdn|afd|scheduled-action|alarms|reviewer|work-item|comment|options|ports|buildpacks)$/;

/** To the three large clouds these are services, as in `gcloud run` and `aws logs`. */
const SERVICE = /^(?:run|logs|deploy|search)$/;

/** The first verb decides, and the operands after it are what would go. Heroku and its kin join their words with colons. */
function deletion({ words: { operands, mayBeValue }, run: { program, args } }: Use): Finding | undefined {
  const isLarge = /^(?:aws|az|gcloud)$/.test(program);
  const wordsOf = (operand: string): string[] => operand.includes("/") ? [operand] : operand.split(":");
  const isVerb = (word: string): boolean =>
    DELETES.test(word) || (OTHER_VERB.test(word) && !(isLarge && SERVICE.test(word)));
  const at = operands.findIndex((operand) => wordsOf(operand).some(isVerb));
  if (at < 0 || !wordsOf(operands[at]).some((word) => DELETES.test(word)) || args.at(-1) === "help") return undefined;
  const path = operands.filter((_, index) => index === at || (index < at && !mayBeValue(index)));
  const words = path.flatMap(wordsOf);
  if (LOCAL.test(words[0]) || words.some((word) => TRIFLE.test(word))) return undefined;
  return { objects: operands.filter((_, index) => index > at && !mayBeValue(index)), ignores: path };
}

/** A mirror deletes only where its target is the bucket. */
const mirrors = (forms: string) => (use: Use): Finding | boolean | undefined =>
  use.match(forms) ? use.match(forms)!.rest.slice(1).some((word) => /^[\w-]+:/.test(word)) : deletion(use);

const CLOUD = {
  rule: "cloud-delete",
  what: "would delete cloud resources, with any data in them",
  instead: "Describe or list them first, and check the account and that a backup exists.",
  valued: "--profile --region --project --subscription --output --endpoint-url --zone --exclude --include",
  find: deletion,
};
const PLATFORM = {
  rule: "platform-delete",
  what: "would delete something that is hosted, with any data in it",
  instead: "List it first, and check the account and that a backup exists.",
  valued: "-a --app",
  find: deletion,
};

export const CLOUDS: Family = [
  ...rows({ ...CLOUD, dry: "--generate-cli-skeleton" }, {
    aws: { forms: "route53 change-resource-record-sets +*DELETE*", find: mirrors("s3 sync --delete") },
    gcloud: { find: mirrors("storage rsync --delete-unmatched-destination-objects") },
    gsutil: { find: mirrors("rsync -d"), dry: "-n" },
    rclone: { find: mirrors("sync"), dry: "-n -i --interactive" },
    az: { forms: "deployment +Complete|--mode=Complete +create" },
    azcopy: { forms: "sync --delete-destination" },
    mc: { forms: "mirror --remove" },
    "s3cmd s5cmd doctl hcloud linode scw oci ibmcloud openstack vultr civo eksctl kops databricks": {},
  }),
  ...rows(PLATFORM, {
    heroku: { forms: "pg:reset|pg:backups:restore|pg:copy|redis:flush|config:unset" },
    "fly flyctl": { forms: "secrets unset, scale count 0" },
    vercel: {},
    netlify: { forms: "env:unset" },
    railway: { forms: "down" },
    supabase: { forms: "secrets unset" },
    firebase: { forms: "hosting:disable", except: "firestore:*|database:*" },
    wrangler: { except: "--local" },
    "render neonctl neon turso pscale atlas koyeb dokku kamal upsun platform modal cf doppler op infisical": {},
    "vault bao": { forms: "secrets|auth disable, token|lease revoke, seal, operator seal" },
  }),
];
