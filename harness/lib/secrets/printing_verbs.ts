/** The verbs of clouds, vaults, credential helpers and container tools whose output holds secrets. */
import type { Options, Run } from "#kit/activity.ts";

export interface PrintingVerbs {
  /** Spelled as `nameOf` gives them. */
  programs: string;
  /** These three are in the syntax of the kit's `shipping/tool.ts`. */
  forms: string;
  valued?: string;
  except?: string;
  /** The output is a description, in which a format or a query must mention this in order to reach a secret. */
  field?: RegExp;
  /** The options that hold such a format. */
  formats?: string[];
  /** It prints no secret after all. */
  unless?(options: Options, run: Run): boolean;
}

const rows = (table: Record<string, string | Omit<PrintingVerbs, "programs">>): PrintingVerbs[] =>
  Object.entries(table).map(([programs, row]) => ({ programs, ...typeof row === "string" ? { forms: row } : row }));

const KUBE_VALUED = "-o --output -n --namespace --context --template -l";
const soundsSecret = (name: string): boolean =>
  /token|secret|pass|key|auth|credential|(?:database|db|redis|mongo\w*)_ur[li]$/i.test(name) &&
  !/key_id$|public/i.test(name);
/** For a verb that prints one setting, by its name. */
const getsPlain = (verb: string) => ({ operands: [first, name] }: Options): boolean =>
  first === verb && !!name && !soundsSecret(name);

/** Their whole purpose is to print a secret. */
export const TOKEN_VERBS: PrintingVerbs[] = rows({
  "gh glab": "auth token, auth status -t|--show-token, auth git-credential get, config get oauth_token|token",
  git: "credential fill, credential-* get",
  "git-credential-osxkeychain git-credential-store git-credential-manager": "get",
  "docker-credential-desktop docker-credential-osxkeychain docker-credential-pass": "get",
  aws: {
    forms: "secretsmanager get-secret-value|batch-get-secret-value, ssm get-parameter* --with-decryption, " +
      "ecr|ecr-public get-login-password|get-login|get-authorization-token, " +
      "sts get-session-token|assume-role*|get-federation-token, configure export-credentials, " +
      "configure get *secret*|*token*, iam create-access-key, eks get-token, kms decrypt, " +
      "codeartifact get-authorization-token, rds generate-db-auth-token, sso get-role-credentials, " +
      "ec2 create-key-pair|get-password-data, apigateway get-api-key* --include-value*",
    valued: "--query",
    field: /Secret|Value|[Tt]oken|Credentials(?!\.Exp)|Plaintext|AccessKey$|KeyMaterial|Password/,
    formats: ["--query"],
  },
  gcloud:
    "+auth +print-access-token|print-identity-token|print-refresh-token, +secrets +versions +access !--out-file, " +
    "config config-helper, services api-keys get-key-string",
  az: {
    forms: "keyvault secret show, account get-access-token, storage account keys list|renew, " +
      "storage account show-connection-string, acr credential show, ad sp create-for-rbac, ad sp|app credential reset, " +
      "webapp|functionapp config appsettings list, * keys list, * list-keys, storage * generate-sas, " +
      "* deployment list-publishing-*",
    valued: "--query",
    field: /[vV]alue|[tT]oken$|[kK]ey|assword|onnectionString/,
    formats: ["--query"],
  },
  "vault bao": "kv get, read !sys/*, print token, token create, operator init",
  op:
    "read !-o !--out-file, item get --reveal, item get --fields|--field +*password*|*credential*|*secret*, document get !-o !--out-file, inject !-o !--out-file",
  bw: "get password|item|totp|notes, list items",
  "lpass rbw": "show|get !-c !--clip",
  "consul nomad": "acl bootstrap, acl token create",
  rclone: "config show|dump",
  wg: "showconf",
  dokku: { forms: "config:show|config:export" },
  dotnet: "user-secrets list",
  kubeadm: "token create|list",
  "wp pulumi": "config get *Token|*PASSWORD|*assword",
  getent: "shadow|gshadow",
  "pass gopass": "show !-c !--clip, */* $ !-c !--clip",
  doppler: {
    forms: "secrets $ !--only-names, secrets get, secrets download --no-file, configure get token",
    valued: "-p -c",
  },
  infisical: "secrets $, secrets get, export",
  chamber: "read|export|env",
  "aws-vault": "export",
  sops: "-d|--decrypt !-i !--in-place !--output, decrypt !-i !--in-place !--output",
  "ansible-vault": "view",
  gpg: "--export-secret-* !-o !--output",
  security: "find-generic-password|find-internet-password -w|-g, dump-keychain -d",
  "secret-tool keyring": "lookup|get",
  heroku: {
    forms: "config|config:get|auth:token|pg:credentials:url|redis:credentials",
    unless: getsPlain("config:get"),
  },
  "fly flyctl": "auth token, tokens create",
  netlify: { forms: "env:get, env:list --plain|--json", unless: getsPlain("env:get") },
  railway: "variables $ !--set",
  supabase: "projects api-keys",
  firebase: "functions:secrets:access|functions:config:get|login:ci",
  "terraform tofu": { forms: "output -raw|-json|--raw|--json, state pull", unless: getsPlain("output") },
  pulumi: "--show-secrets",
  npm: "token create",
  docker: "swarm join-token|unlock-key",
  doctl: "auth token, databases connection, kubernetes cluster kubeconfig show",
  turso: "auth token, db tokens create",
  rails: "credentials:show",
  "dotenv dotenvx": { forms: "list|get", unless: getsPlain("get") },
  "kubectl oc": {
    forms: "config view --raw|--flatten, create token, view-secret, whoami -t|--show-token",
    valued: KUBE_VALUED,
  },
});

const SECRET = "(?:token|password|secret|api ?key|connection string)";
const SHOW = "(?:get|show|print|view|reveal)";
/** The subcommands with which any other program says that it prints one. */
export const SAYS_SECRET = new RegExp(
  `\\b(?:${SHOW} (?:access |auth )?${SECRET}|${SECRET}s? ${SHOW}|(?:create|generate|initial) (?:token|password)|` +
    `(?:token|password|api ?key)s? (?:create|issue|generate)|(?:auth|oauth) tokens?$|^connection string)\\b`,
);

/** They describe something, and its environment is part of that. */
export const INSPECTIONS: PrintingVerbs[] = rows({
  "docker podman nerdctl": {
    forms: "inspect !--type=image|--type=network|--type=volume !*:*, container|service inspect",
    valued: "-f --format --type",
    field: /\bEnv\b|\.Config\s*(?:\}|$)|json \.\s*\}|^json$/,
    formats: ["-f", "--format"],
  },
  "kubectl oc": {
    forms: "get secret|secrets|secret/*|secrets/* -o|--output|--template !-o=name|-o=wide|--output=name|--output=wide",
    valued: KUBE_VALUED,
    field: /\.data(?![^}]*\b(?:crt|user(?:name)?|dbname|host|port)['"\]}]*$)|^(?:yaml|json)$|\{\.?\}/,
    formats: ["-o", "--output", "--template"],
  },
  helm: { forms: "get values|all" },
  "docker podman docker-compose podman-compose": {
    forms: "compose config|convert, config $",
    except: "-q|--quiet|--services|--volumes|--images|--profiles|--networks|--hash|--no-interpolate|-o|--output",
    field: /environment/,
  },
});
