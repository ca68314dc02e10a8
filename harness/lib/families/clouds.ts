/** Clouds and hosting platforms, by the grammar of their commands: a service that is new tomorrow is covered too. */
import { httpRequestOf, pathOfUrl } from "#kit/shell/programs/shipping/http.ts";
import { type Family, type Finding, type Loss, rows, type Use } from "../packs/family.ts";
import { subcommandOf } from "../packs/subcommand.ts";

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
  /(?:^|-)(?:tags?|tagging|labels?|message|message-batch|change-set|cache|cdn|afd|scheduled-action|alarms|reviewer|work-item|comment|options|transaction|ports)$/;
/** On a hosting platform, these are entries that are typed in again. To a cloud, a domain may be a zone or a search cluster. */
const SETTING = /^(?:domain|alias|cert|network|(?:tcp-)?proxy|flag|drain|region|route|trigger|webhook|header)(?:e?s)?$/;

/** Things that hold data. */
const STORE =
  "(?:database|db|table|keyspace|collection|dataset|index|indices|topic|queue|stream|bucket|volume|disk|pool|storage|" +
  "snapshot|backup|cluster|instance|droplet|vm|namespace|ns|pvc|stack|tenant)(?:e?s)?";
/** `remove` mostly takes an entry off a list of settings. It deletes where it stands alone or follows one of these. */
const REMOVABLE = new RegExp(
  `^(?:${STORE}|blob|file|object|image|item|vault|dns|env|secret|app|site|project|service|machine|accessory|addon|user)s?$`,
);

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
  if (words.at(-1) === "remove" && !REMOVABLE.test(words.at(-2) ?? "app")) return undefined;
  return { objects: operands.filter((_, index) => index > at && !mayBeValue(index)), ignores: path };
}

/** A mirror deletes only where its target is the bucket. */
const mirrors = (forms: string) => (use: Use): Finding | boolean | undefined =>
  use.match(forms) ? use.match(forms)!.rest.slice(1).some((word) => /^[\w-]+:/.test(word)) : deletion(use);

const RESOURCE = new RegExp(`^/https:.*/(?:${STORE}|zones|servers|apps)/[^/]+$`);

function byApi({ run }: Use): boolean {
  const { method, urls = [] } = httpRequestOf(run) ?? {};
  return method === "DELETE" && urls.some((url) => /^https:..api\./.test(url) && RESOURCE.test(pathOfUrl(url)));
}

const VERB = "(?:delete|drop|purge|remove|rm|reset|truncate|terminate|erase)";
const HOSTED =
  "(?:repo|repository|release|project|site|app|service|node|container|user|secret|account|org|workspace)s?";
const SAYS_SO = new RegExp(
  `\\b(?:destroy|wipe|nuke|${VERB} (?:all )?${STORE}|${STORE} ${VERB}|migrat\\w+ (?:fresh|reset)|` +
    `(?:delete|drop) ${HOSTED}|${HOSTED} delete)\\b`,
);
/** A program that wants to be told twice takes the deletion for a loss itself. */
const CONFIRMS = /^--(?:force|yes|confirm|all)\b|^-[fy]$/;

/** For a program that no row lists. */
export const ANY_PROGRAM: Omit<Loss, "programs"> = {
  rule: "named-deletion",
  what: "would delete something that may hold data, going by its words",
  instead: "Read its help, and list what would go first.",
  find({ run, runs }) {
    const words = subcommandOf(run, runs);
    const deletes = SAYS_SO.test(words) ||
      (/\b(?:delete|purge)\b/.test(words) && run.args.some((arg) => CONFIRMS.test(arg)));
    return deletes && !words.split(" ").some((word) => TRIFLE.test(word)) &&
      !/^(?:molecule|kitchen|ember|pm2)$/.test(run.program);
  },
};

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
  find(use: Use): Finding | undefined {
    const found = deletion(use);
    return SETTING.test(found?.ignores?.join(":").split(":").at(-2) ?? "") ? undefined : found;
  },
};

export const CLOUDS: Family = [
  ...rows({ ...CLOUD, dry: "--generate-cli-skeleton" }, {
    aws: {
      forms: "route53 change-resource-record-sets +*DELETE*, ec2 release-address",
      find: mirrors("s3 sync --delete"),
    },
    gcloud: { forms: "sql backups restore", find: mirrors("storage rsync --delete-unmatched-destination-objects") },
    gsutil: { find: mirrors("rsync -d"), dry: "-n" },
    rclone: { find: mirrors("sync"), dry: "-n -i --interactive" },
    az: { forms: "deployment +Complete|--mode=Complete +create, vm|vmss reimage" },
    azcopy: { forms: "sync --delete-destination" },
    mc: { forms: "mirror --remove" },
    "doctl hcloud openstack": { forms: "server rebuild, compute droplet-action rebuild|restore" },
    "s3cmd s5cmd linode scw oci ibmcloud vultr civo eksctl kops databricks b2 yc exo nova cinder": {},
    "curl wget http https xh": { find: byApi },
  }),
  ...rows(PLATFORM, {
    heroku: { forms: "pg:reset|pg:backups:restore|pg:copy|redis:flush|config:unset" },
    "fly flyctl": { forms: "secrets unset" },
    vercel: {},
    netlify: { forms: "env:unset" },
    railway: { forms: "down" },
    supabase: { forms: "secrets unset" },
    firebase: { forms: "hosting:disable", except: "firestore:*|database:*" },
    wrangler: { except: "--local" },
    "render neonctl neon turso pscale atlas koyeb dokku kamal upsun platform modal cf doppler op infisical": {},
    "vault bao": { forms: "secrets|auth disable, token|lease revoke, seal, operator seal" },
  }),
  ...rows({
    rule: "delete-storage",
    what: "would delete stored data, its backups or a virtual machine",
    instead: "List what it holds first, and check that another copy exists.",
    dry: "-n",
  }, {
    zfs: "destroy|rollback",
    "vgremove lvreduce": { forms: "*", dry: "-t --test" },
    lvremove: { forms: "* !/dev/*", dry: "-t --test" },
    "hdfs hadoop": "dfs|fs -rm|-rmr, namenode -format",
    "restic borg": "forget|delete, prune --keep*",
    "wal-g": "delete --confirm",
    "qm pct pvesm": "destroy|delsnapshot|rollback|free",
    "kopia barman tmutil rbd lxc incus":
      "delete|rm, snapshot|snap|volume|storage delete|rm|purge, storage volume delete",
    pgbackrest: "stanza-delete, restore --delta|--force",
    virsh: "undefine|vol-delete|vol-wipe|pool-delete|snapshot-delete|snapshot-revert",
    "VBoxManage vboxmanage": "unregistervm|closemedium --delete, snapshot * delete|restore",
    btrfs: "subvolume|subvol|sub delete",
    "pass gopass certbot": "rm|delete|revoke",
    "wsl journalctl": "--unregister|--vacuum-*",
  }),
];
