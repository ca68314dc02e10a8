/** Which files are secrets, by their name, their content or the project's settings. */
import { isFolder, peek } from "#kit/fs/files.ts";
import { homeFolder } from "#kit/fs/real_path.ts";
import { includesPath, pathSetOf } from "#kit/globs/path_patterns.ts";
import type { Call, Rule } from "#kit/hook.ts";
import { COPIES_NAME } from "#kit/project/undo_copies.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { projectSettings } from "#kit/project/project_settings.ts";
import { basename } from "#kit/util/path.ts";
import { findSecrets } from "#kit/util/secrets.ts";
import { hasEnvName, TEMPLATE } from "./env_files.ts";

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

const READ_UNDO_COPIES: Rule = {
  id: "read-undo-copies",
  purpose: "Refuses to read the copies that undo keeps, as .env files are among them.",
  stops: [`zcat .git/${COPIES_NAME}/blobs/1a2b`],
  passes: ["harness/riegel undo"],
};

export const FILE_RULES: Rule[] = [
  READ_ENV_FILE,
  READ_PRIVATE_KEY,
  READ_CREDENTIALS,
  READ_LISTED_FILE,
  READ_UNDO_COPIES,
];

/** What a file is, and the rule that covers it. */
export type Kind = { what: string; rule: Rule };

export const ENVIRONMENT: Kind = { what: "an environment file", rule: READ_ENV_FILE };
const PRIVATE_KEY: Kind = { what: "a private key", rule: READ_PRIVATE_KEY };
const CREDENTIAL_FILE: Kind = { what: "a credential file", rule: READ_CREDENTIALS };
export const MIXED_FILE: Kind = { what: "a file with a credential in it", rule: READ_CREDENTIALS };
const UNDO_COPY: Kind = { what: "among the copies that undo keeps", rule: READ_UNDO_COPIES };
const CREDENTIAL_FOLDER: Kind = { what: "a folder of credentials", rule: READ_CREDENTIALS };
const LISTED: Kind = { what: `listed under secret_files in ${LAYOUT.settings}/project.jsonc`, rule: READ_LISTED_FILE };

const SECRET_NAME = /key|token|secret|pass|pwd|auth|credential|dsn|:\/\//i;
const SSH_KEY = /^ssh_host_\w+_key$|^id_(?:rsa|dsa|ecdsa|ed25519)(?!.*\.pub$)[\w.-]*$|\.(?:p12|pfx|ppk|jks)$/;
const IN_SSH_FOLDER = /\/\.ssh\/(?!(?:config|known_hosts|authorized_keys|allowed_signers)[^/]*$|.*\.pub$)/;
const PUBLIC_NAME =
  /(?:^|[._-])(?:ca|cacerts?|certs?|certificate|chain|fullchain|bundle|pub|pubkey|public|dhparams?)\d*[._-]/;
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
    "etc/gshadow",
    "etc/kubernetes/admin.conf",
    "k3s/k3s.yaml",
    "server/node-token",
    "secrets/initialadminpassword",
    ".codex/auth.json",
    ".gemini/oauth_creds.json",
    "opencode/auth.json",
    "github-copilot/hosts.json",
    "github-copilot/apps.json",
    ".config/hub",
    ".config/glab-cli/config.yml",
    ".config/rclone/rclone.conf",
    ".config/sops/age/keys.txt",
    "gcloud/credentials.db",
    "gcloud/access_tokens.db",
    ".azure/accesstokens.json",
    ".azure/msal_token_cache.json",
    "huggingface/token",
    ".fly/config.yml",
    ".s3cfg",
  ].join("|").replaceAll(".", "\\.")
})$|/\\.gnupg/private-keys|^/etc/wireguard/.*\\.conf$|^/proc/[^/]+/environ$|^(?:/var)?/run/secrets/(?!.*(?:\\.crt|namespace)$).|/\\.aws/(?:sso|cli)/cache/.`);
/** These hold plain settings as often as credentials, so their content decides. */
const MIXED = /^\.(?:npmrc|envrc|yarnrc\.yml)$|(?:service[_-]?account|key).*\.json$/;
/** Agents' own settings, shells' start-up files and other tools' settings, by the end of their paths. */
const MIXED_PATH =
  /\/(?:\.claude\.json|\.claude\/settings(?:\.local)?\.json|\.?mcp(?:_config)?\.json|claude_desktop_config\.json|\.codex\/config\.toml|\.gemini\/settings\.json|\.(?:bashrc|zshrc|zshenv|bash_profile|zprofile|profile|my\.cnf|terraformrc)|[^/]*\.tf(?:state|vars)|secrets?\.(?:json|ya?ml|toml))$/;
export const LITERAL_CREDENTIAL =
  /(?:token|_auth|password|secret|api_?key|access_key)["']? *[=:] *["']?(?!your|\/)[\w+/-]{8}|"Bearer [\w.-]{8}|:\/\/[^\s/:@]+:[^\s/@$]{6,}@(?!localhost|127\.)/i;

function kindOf(path: string, tree: boolean, home: string): Kind | undefined {
  const lower = path.toLowerCase();
  const name = basename(lower);
  if (lower.includes(".git/") && `${lower}/`.includes(`/${COPIES_NAME}/`)) return UNDO_COPY;
  if (tree && SECRET_FOLDER.test(lower)) return CREDENTIAL_FOLDER;
  if (hasEnvName(name)) {
    // Programs keep plain settings in files such as `subnet.env`.
    const plain = name[0] !== "." && !SECRET_NAME.test(peek(path) ?? "secret");
    return plain || TEMPLATE.test(name) || isFolder(path) ? undefined : ENVIRONMENT;
  }
  if (SSH_KEY.test(name) || (IN_SSH_FOLDER.test(lower) && !isFolder(path))) return PRIVATE_KEY;
  if (CREDENTIALS.test(lower) || path === `${home}/.npmrc`) return CREDENTIAL_FILE;
  const isMixed = MIXED.test(name) || MIXED_PATH.test(lower);
  if (!/\.(?:pem|key)$/.test(name) && !isMixed) return undefined;
  const text = peek(path) ?? "";
  if (text.includes("PRIVATE KEY-----")) return PRIVATE_KEY;
  if (isMixed) {
    const isSettings = name[0] === "." || MIXED_PATH.test(lower);
    return findSecrets(text).length || (isSettings && LITERAL_CREDENTIAL.test(text)) ? MIXED_FILE : undefined;
  }
  return text.includes("-----BEGIN") || PUBLIC_NAME.test(name) || TEMPLATE.test(name) ? undefined : PRIVATE_KEY;
}

/** Each way in which a file is a secret. */
export function secretAt(path: string, tree: boolean, call: Call): Kind[] {
  const { secret_files = [], readable_files = [] } = call.settings(projectSettings);
  const home = homeFolder(call.env);
  const listed = (patterns: string[]): boolean =>
    patterns.some((pattern) =>
      call.roots().some((root) => includesPath(pathSetOf(pattern, root, home, call.foldsCase()), path))
    );
  if (listed(readable_files)) return [];
  return [listed(secret_files) ? LISTED : undefined, kindOf(path, tree, home)].filter((kind) => !!kind);
}
