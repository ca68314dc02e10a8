/**
 * Keeps secrets out of the conversation: refuses to read `.env` files, private keys and credential files, and to print
 * variables and tokens. Using a secret unseen passes, as does a program that the reader does not know.
 */
import { type Access, isKnown, type Run, type Shell } from "#kit/activity.ts";
import { hookSettings, ruleModeOf } from "#kit/engine/hook_settings.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { type Call, compliance, deny, firstOf, type Rule, runIfMain, type Verdict } from "#kit/hook.ts";
import { type Index, isIndexed, placedRuns } from "../../lib/packs/runs.ts";
import { secretFoundBy } from "../../lib/secrets/searches.ts";
import { ENVIRONMENT, FILE_RULES, type Kind, secretAt } from "../../lib/secrets/secret_files.ts";
import { holdsSecret } from "../../lib/secrets/variables.ts";

const PRINT_RULES: Rule[] = [
  {
    id: "print-variable",
    purpose: "Refuses to print a variable that holds a secret.",
    stops: ["echo $GITHUB_TOKEN", "node -p process.env.API_KEY"],
    passes: ['echo "${GITHUB_TOKEN:+set}"', 'curl -H "Authorization: Bearer $GITHUB_TOKEN" localhost'],
  },
  {
    id: "print-environment",
    purpose: "Refuses to print an environment that holds a secret, and asks for a server's or a container's.",
    stops: ["source .env && env", "docker exec api env"],
    passes: ["source .env && env | cut -d= -f1"],
  },
  {
    id: "print-token",
    purpose: "Refuses to show what a cloud's, a vault's or a credential helper's token verb prints.",
    stops: ["gh auth token", "vault kv get secret/db"],
    passes: ["GH_TOKEN=$(gh auth token) make notes"],
  },
  {
    id: "print-inspection",
    purpose: "Asks before a container's or a cluster's settings are shown with their secrets.",
    stops: ["docker inspect api", "kubectl get secret db -o yaml"],
    passes: ["docker inspect -f '{{.State.Status}}' api"],
  },
  {
    id: "search-secrets",
    purpose: "Refuses a recursive search whose pattern matches a secret's line.",
    stops: ["grep -rn API_KEY ."],
    passes: ["grep -rl API_KEY .", "grep -rn API_KEY src"],
  },
];

const PROGRAMS: Index = {
  [
    "printenv vault bao op bw pass gopass doppler infisical chamber aws-vault sops ansible-vault security secret-tool " +
    "keyring heroku netlify railway firebase dotenv dotenvx git-credential-osxkeychain git-credential-store " +
    "git-credential-manager docker-credential-desktop docker-credential-osxkeychain docker-credential-pass " +
    "lpass rbw wg getent"
  ]: true,
  "env export declare typeset": ({ args }) =>
    /^-[pu]$/.test(args[0]) || args.every((arg) => arg[0] === "-" || !isKnown(arg)),
  set: ({ args }) => args.length === 0 || /^-\w*x/.test(args[0]),
  ps: /^[a-z]*e[a-z]*$/,
  git: /^credential/,
  "consul nomad rclone dokku az wp": /^(?:acl|config|list-publ)/,
  "awk gawk jq": /ENVIRON|\$ENV|(?<![.\w])env\b/,
  "bash sh zsh": /^-\w*x/,
  "gh glab npm doctl turso aws gcloud az gpg fly flyctl supabase terraform tofu pulumi rails kubectl oc helm docker podman nerdctl docker-compose podman-compose":
    /^(?:auth|inspect|output|state|config|convert|values|all|decrypt|whoami|appsettings|config-helper|create-for-rbac|show-connection-string|connection|kubeconfig|generate-sas|--with-decryption)$|^assume-role|^get-login|^\S*(?:token|secret|credential|key)/,
};

const NAMES_SECRET = /^[\w:-]*(?:token|secret|password|api-?key|connection-string|reveal)[\w:-]*$/;

/** The cheap test of whether the run could print a secret that is in no file which it reads. */
function mayPrint(run: Run, call: Call, loads: boolean): boolean {
  const named = [...run.builtFrom ?? [], ...run.fedBy ?? []].some((source) =>
    "variable" in source && (loads || holdsSecret(source.variable, call.env[source.variable]))
  );
  return named || (!!run.code && /env/i.test(run.code)) || isIndexed(PROGRAMS, run) ||
    (run.effect === "opaque" && run.args.some((arg) => NAMES_SECRET.test(arg)));
}

function secretsIn(access: Access, call: Call): { path: string; kind: Kind }[] {
  const { path, pick, tree = false, copiedTo } = access;
  // A copy that is as well guarded as its source shows nothing.
  const isInForce = ({ rule }: Kind): boolean =>
    (ruleModeOf(call.settings(hookSettings()), "secret_read_guard", rule.id) ?? "blocking") === "blocking";
  if (copiedTo && secretAt(copiedTo, tree, call).some(isInForce)) return [];
  // A search over many files is ordinary. One that picks `.env` and passes other files by is aimed at it.
  const aimed = pick?.(".env", false) && !pick("main.c", false);
  const paths = aimed ? [`${path}/.env`] : isKnown(path) ? [path, realPath(path)] : [path];
  return [...new Set(paths)].flatMap((each) =>
    secretAt(each, tree || !!pick, call).filter((kind) => !(access.namesOnly && kind === ENVIRONMENT))
      .map((kind) => ({ path: each, kind }))
  );
}

async function judgeRead(access: Access, shell: Shell, call: Call): Promise<Verdict | undefined> {
  const found = secretsIn(access, call);
  if (found.length === 0) {
    const path = !("place" in shell) && !access.namesOnly && secretFoundBy(access, call);
    if (!path) return undefined;
    const instead = "Search the source folders only, add `--exclude='.env*'`, or use `git grep`.";
    return deny(`${access.by} would print a line of ${call.show(path)} that holds a secret`, instead, {
      id: "search-secrets",
    });
  }
  const { isUnseen } = await import("../../lib/secrets/unseen_reads.ts");
  const instead =
    "Read a template such as .env.example, pass the file to the program unseen (`node --env-file=.env`), or ask the user.";
  return firstOf(
    found.filter(({ kind }) => !isUnseen(access, kind, shell, call.shell))
      .map(({ path, kind }) =>
        deny(`${access.by} would read ${call.show(path)}, which is ${kind.what}`, instead, kind.rule)
      ),
  );
}

export const hook = compliance({
  purpose: "Refuses to read .env files, private keys and credential files, and to print secrets.",
  rules: [...FILE_RULES, ...PRINT_RULES],
  on: { PreToolUse: ["shell", "read"] },
  async judge(call) {
    const { shell } = call;
    const elsewhere = shell.inner?.filter(({ place }) => place.kind !== "script" && place.mounts?.length !== 0) ?? [];
    const verdicts: (Verdict | undefined)[] = [];
    for (const each of [shell, ...elsewhere]) {
      const reads = (each === shell ? call.accesses : each.accesses).filter(({ kind, loaded }) =>
        kind === "read" && !loaded
      );
      for (const access of reads) verdicts.push(await judgeRead(access, each, call));
    }
    const runs = placedRuns(shell).filter(({ place }) => place?.kind !== "script");
    const loads = shell.accesses.some(({ loaded, path }) => loaded && secretAt(path, false, call).length > 0);
    if (runs.some(({ run }) => mayPrint(run, call, loads))) {
      verdicts.push(...(await import("../../lib/secrets/printed.ts")).judgePrinted(runs, call));
    }
    return verdicts.filter((verdict) => !!verdict);
  },
});

runIfMain(import.meta, hook);
