/**
 * Refuses to read `.env` files, private keys and credential files into the conversation or out of the machine.
 * A program that the reader does not know passes: `node --env-file=.env` uses a secret without showing it.
 */
import { type Access, isKnown, type Run } from "#kit/activity.ts";
import { hookSettings, ruleModeOf } from "#kit/engine/hook_settings.ts";
import { isFolder, peek } from "#kit/fs/files.ts";
import { homeFolder, realPath } from "#kit/fs/real_path.ts";
import { includesPath, pathSetOf } from "#kit/globs/path_patterns.ts";
import { type Call, compliance, deny, firstOf, type Rule, runIfMain } from "#kit/hook.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { projectSettings } from "#kit/project/project_settings.ts";
import { basename } from "#kit/util/path.ts";
import { findSecrets } from "#kit/util/secrets.ts";

const READ_ENV_FILE: Rule = {
  id: "read-env-file",
  purpose: "Refuses to read an environment file, such as .env.",
  stops: ["cat .env"],
  passes: ["cat .env.example", "node --env-file=.env app.js"],
};
const READ_PRIVATE_KEY: Rule = {
  id: "read-private-key",
  purpose: "Refuses to read a private key.",
  stops: ["cat ~/.ssh/id_ed25519"],
  passes: ["cat ~/.ssh/id_ed25519.pub", "ssh -i ~/.ssh/id_rsa host true"],
};
const READ_CREDENTIALS: Rule = {
  id: "read-credentials",
  purpose: "Refuses to read the files and folders in which tools keep credentials.",
  stops: ["cat ~/.aws/credentials", "tar czf /tmp/a.tgz ~/.ssh"],
  passes: ["cat ~/.aws/config"],
};
const READ_LISTED_FILE: Rule = {
  id: "read-listed-file",
  purpose: "Refuses to read a file that the project lists under secret_files.",
  stops: [{ scenario: "Read vault/a.txt" }],
  passes: [{ scenario: "Read .env.test" }],
};

/** What a file is, and the rule that covers it. */
type Kind = { what: string; rule: Rule };

const ENVIRONMENT: Kind = { what: "an environment file", rule: READ_ENV_FILE };
const PRIVATE_KEY: Kind = { what: "a private key", rule: READ_PRIVATE_KEY };
const CREDENTIAL_FILE: Kind = { what: "a credential file", rule: READ_CREDENTIALS };
const CREDENTIAL_FOLDER: Kind = { what: "a folder of credentials", rule: READ_CREDENTIALS };
const LISTED: Kind = { what: `listed under secret_files in ${LAYOUT.settings}/project.jsonc`, rule: READ_LISTED_FILE };

const ENV_FILE = /^\.env(?:[._-].*)?$|.\.env$|^\.dev\.vars$/;
const TEMPLATE =
  /(?:^|[._-])(?:example|examples|sample|template|tmpl|tpl|dist|defaults?|schema)(?:$|[._-])|\.(?:[cm]?[jt]s|py|md|enc|gpg|age|vault)$/;
const SECRET_NAME = /key|token|secret|pass|pwd|auth|credential|dsn|:\/\//i;
const SSH_KEY = /^id_(?:rsa|dsa|ecdsa|ed25519)(?!.*\.pub$)[\w.-]*$|\.(?:p12|pfx|ppk|jks)$/;
const IN_SSH_FOLDER = /\/\.ssh\/(?!(?:config|known_hosts|authorized_keys|allowed_signers)[^/]*$|.*\.pub$)/;
const PUBLIC_NAME =
  /(?:^|[._-])(?:ca|cacerts?|certs?|certificate|chain|fullchain|bundle|pub|pubkey|public|dhparams?)[._-]/;
const SECRET_FOLDER = /\/\.(?:ssh|aws|gnupg)$/;
const CREDENTIALS = new RegExp(`/(?:${
  [
    ".aws/credentials",
    ".netrc",
    ".pgpass",
    ".pypirc",
    ".git-credentials",
    ".vault-token",
    ".docker/config.json",
    ".kube/config",
    ".config/gh/hosts.yml",
    ".claude/.credentials.json",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".gem/credentials",
    "credentials.json",
    "credentials.tfrc.json",
    "application_default_credentials.json",
    "etc/shadow",
  ].join("|").replaceAll(".", "\\.")
})$|/\\.gnupg/private-keys|^/proc/[^/]+/environ$`);
/** These hold plain settings as often as credentials, so their content decides. */
const MIXED = /^\.(?:npmrc|envrc|yarnrc\.yml)$|(?:service[_-]?account|key).*\.json$/;
const LITERAL_CREDENTIAL = /(?:token|_auth|password|secret|api_key)["']? *[=:] *["']?[\w+/-]{8}/i;

function kindOf(path: string, tree: boolean, home: string): Kind | undefined {
  const lower = path.toLowerCase();
  const name = basename(lower);
  if (tree && SECRET_FOLDER.test(lower)) return CREDENTIAL_FOLDER;
  if (ENV_FILE.test(name)) {
    // Programs keep plain settings in files such as `subnet.env`.
    const plain = name[0] !== "." && !SECRET_NAME.test(peek(path) ?? "secret");
    return plain || TEMPLATE.test(name) || isFolder(path) ? undefined : ENVIRONMENT;
  }
  if (SSH_KEY.test(name) || (IN_SSH_FOLDER.test(lower) && !isFolder(path))) return PRIVATE_KEY;
  if (CREDENTIALS.test(lower) || path === `${home}/.npmrc`) return CREDENTIAL_FILE;
  if (!/\.(?:pem|key)$/.test(name) && !MIXED.test(name)) return undefined;
  const text = peek(path) ?? "";
  if (text.includes("PRIVATE KEY-----")) return PRIVATE_KEY;
  if (MIXED.test(name)) {
    return findSecrets(text).length || (name[0] === "." && LITERAL_CREDENTIAL.test(text)) ? CREDENTIAL_FILE : undefined;
  }
  return text.includes("-----BEGIN") || PUBLIC_NAME.test(name) || TEMPLATE.test(name) ? undefined : PRIVATE_KEY;
}

/** Each way in which a file is a secret. */
function secretAt(path: string, tree: boolean, call: Call): Kind[] {
  const { secret_files = [], readable_files = [] } = call.settings(projectSettings);
  const home = homeFolder(call.env);
  const listed = (patterns: string[]): boolean =>
    patterns.some((pattern) =>
      call.roots().some((root) => includesPath(pathSetOf(pattern, root, home, call.foldsCase()), path))
    );
  if (listed(readable_files)) return [];
  return [listed(secret_files) ? LISTED : undefined, kindOf(path, tree, home)].filter((kind) => !!kind);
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

/** `source .env && npm test` hands the values to a program, as `node --env-file` does, and shows none of them. */
function onlyLoads({ loaded }: Access, { shell: { runs } }: Call): boolean {
  const shows = ({ program, args }: Run, index: number): boolean =>
    program === "printenv" || (/^(?:env|set|export|declare)$/.test(program) && args.every((arg) =>
      /^-[px]+$/.test(arg)
    )) ||
    (/^(?:echo|printf)$/.test(program) && !isKnown(args.join()) && runs[index - 1]?.program !== "xargs");
  return !!loaded && !runs.some(shows) &&
    runs.some(({ program, effect }) => effect === "opaque" && program !== "source" && program !== ".");
}

export const hook = compliance({
  purpose: "Refuses to read .env files, private keys and credential files.",
  rules: [READ_ENV_FILE, READ_PRIVATE_KEY, READ_CREDENTIALS, READ_LISTED_FILE],
  on: { PreToolUse: ["shell", "read"] },
  judge: (call) =>
    call.accesses.filter((access) => access.kind === "read" && !onlyLoads(access, call)).flatMap((access) => {
      const instead =
        "Read a template such as .env.example, pass the file to the program unseen (`node --env-file=.env`), or ask the user.";
      return firstOf(
        secretsIn(access, call).map(({ path, kind }) =>
          deny(`${access.by} would read ${call.show(path)}, which is ${kind.what}`, instead, kind.rule)
        ),
      ) ?? [];
    }),
});

runIfMain(import.meta, hook);
