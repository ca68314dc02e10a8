/**
 * Finds the secrets in a command by what its programs do with each word, and hides them however they are spelled.
 *
 * ```ts
 * const command = "zip -P hunter2 a.zip";
 * hide(command, secretsOfCommand(command, readShell(command, { cwd, env }))); // "zip -P [masked] a.zip"
 * ```
 */
import * as bash from "unbash";
import { CUT } from "../util/quote.ts";
import { findSecrets, MASK, mask, secretsByContext } from "../util/secrets.ts";
import { MARKS, type Run, type Shell } from "./model.ts";
import { parseOptions } from "./options.ts";
import { readShell } from "./reader/read_shell.ts";

/** A record keeps less of a command than this. */
const MAX_SEARCHED = 10_000;
const MAX_SECRETS = 200;
/** A shorter value is hidden only where it stands alone. */
const MIN_DISTINCT = 4;
/** Only so much of a value is matched exactly, and then the rest of its word. */
const MAX_MATCHED = 200;

const SECRET_WORD =
  /(?:token|secret|passw(?:or)?d|passphrase|(?:api|access|private|license|master|account)key|(?:^|_|store|key|require|ssh|db)pass|(?:^|_)(?:[uo]?pwd?|pat|auth|credentials?|creds|cookie|otp|pin|salt|bearer|dsn)|_key)(?:_|\d*$)/;
const NOT_THE_VALUE =
  /^(?:no|ask|with|use|skip|max)_|_(?:file|path|dir|stdin|fd|name|id|env|url|type|ttl|mode|method|source|format|helper|sock)$/;

function isSecretName(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase().replace(/[^a-z0-9]+/g, "_").replace(/^_/, "");
  return SECRET_WORD.test(words) && !NOT_THE_VALUE.test(words);
}

/** Options whose name does not tell that they take a secret. With `:` or `%`, it is what follows the user's name. */
const OPTIONS: [programs: RegExp, options: string][] = [
  [/^(?:mysql\w*|mariadb[\w-]*|7z[arz]?|(?:un)?rar)$/, "-p?"],
  [/^(?:sshpass|mongo\w*|twine|useradd|usermod|cypher-shell|sqlpackage|snowsql)$/, "-p"],
  [/^(?:zip|unzip|sqlcmd|bcp|osql|isql|ipmitool|mosquitto_\w+|pg_tileserv)$/, "-P"],
  [/^(?:redis|valkey|keydb)-(?:cli|benchmark)$/, "-a"],
  [/^(?:ldap\w+|security)$/, "-w"],
  [/^security$/, "-p -P -k"],
  [/^ssh-keygen$/, "-N -P"],
  [/^openssl$/, "-k -K"],
  [/^snmp\w+$/, "-c -A -X"],
  [/^(?:nuget|dotnet|gem)$/, "-k --key"],
  [/^curl$/, "-u: --user: -U: --proxy-user: -E: --cert: -b"],
  [/^(?:https?|xh|etcdctl)$/, "-a: --user:"],
  [/^(?:smb\w+|rpcclient|net)$/, "-U% --user%"],
  [/^lftp$/, "-u,"],
];
const LOGS_IN = /^(?:login|signin|auth|authenticate|adduser|add_user|change_password|passwd)$/;
const STORES_SECRETS =
  /^(?:secrets?(?:manager)?|kv|keyvault|ssm|env|(?:secrets?|config|env|variables?):\w+|variables?)$/;
const SETS =
  /^(?:.*:)?(?:set|put|add|create|write|update|import|patch|setenv|config|configure|connect|modify)(?:-.*)?$/i;
const ASKS_FOR_PASSWORD = /^(?:chpasswd|\w*passwd|su|kinit|cryptsetup|secret-tool|keyring|pass|ssh-add|openconnect)$/;
const SECRET_FILE = /(?:^|\/)\.env[^/]*$|(?:netrc|pgpass|passw\w*|secrets?|tokens?|credentials?|key|\.pem)(?:\.txt)?$/i;

/** Letters of both cases with digits among them, as in few names and most generated secrets. */
const looksRandom = (word: string): boolean =>
  /^[\w+!#%^*@$-]{12,}={0,2}$/.test(word) &&
  word.split(/[_-]/).some((part) =>
    part.length >= 12 && /[a-z]/.test(part) && /[A-Z]/.test(part) && /\d\D+\d/.test(part)
  );

/** Within one word or text: `NAME=value`, `name: value`, a URL's password, a password in SQL. */
function within(text: string): string[] {
  const searched = text.slice(0, MAX_SEARCHED);
  const pairs = [...searched.matchAll(/([\w.-]{1,60})["']? ?(?:=|: ?(?!\/))(?=\s*("[^"]*"|'[^']*'|[^;&\n]+))/g)];
  const isOneWord = !/\s/.test(searched);
  return [
    ...secretsByContext(searched),
    ...pairs.filter(([pair, name, value]) =>
      looksRandom(value) || (isSecretName(name) && (isOneWord || pair.endsWith("=") || /^["']|^\S+$/.test(value)))
    ).map(([, , value]) => value.replace(/^(["'])(.*)\1$/s, "$2")),
    ...looksRandom(searched.trim()) ? [searched.trim()] : [],
  ];
}

function byOption(program: string, args: string[]): string[] {
  const specs = OPTIONS.filter(([programs]) => programs.test(program)).flatMap(([, options]) => options.split(" "));
  // Beside a user's name, -p is more often a password than a port.
  const namesUser = args.some((arg) => /^(?:-[uUl]|--user(?:name)?|--login|--email)$/.test(arg));
  const options = parseOptions(args, specs.map((spec) => spec.replace(/[:%,]$/, "")).join(" "));
  return [
    ...args.filter((arg, at) => namesUser && /^-[pP]$/.test(args[at - 1]) && !/^-|^[\d:]+$/.test(arg)),
    ...args.flatMap((arg) =>
      /^\/p:(.+)|^(?!(?:npm|jsr):)[\w./-]+:([^/:@]+)@(?!sha\d)[a-z\d]/i.exec(arg)?.slice(1).join("") ?? []
    ),
    ...specs.flatMap((spec) => {
      const [, name, mark] = /^(.*?)(?:([:%,])|\?)?$/.exec(spec)!;
      const afterName = (value: string): string => value.includes(mark) ? value.slice(value.indexOf(mark) + 1) : "";
      // `-u token:` has its secret in the place of the name.
      return options.values(name).map((value) =>
        !mark ? value : value.endsWith(mark) ? value.slice(0, -1) : afterName(value)
      );
    }),
    ...args.filter((arg, at) =>
      arg[0] !== "-" && /^[-+]{1,2}[\w.-]{2,}$/.test(args[at - 1]) && isSecretName(args[at - 1] ?? "")
    ),
  ];
}

function byPosition({ program, args, stdin = "" }: Run): string[] {
  const { operands, values, has } = parseOptions(
    args,
    "-p -t -b -v --body --value --data --secret-string --string-value",
  );
  const verbs = operands.slice(0, 4);
  const logsIn = verbs.some((verb) => LOGS_IN.test(verb));
  const sets = verbs.some((verb) => SETS.test(verb)) || /^(?:setx?|setenv|redis-cli|nmcli)$/.test(program);
  const stores = sets && verbs.some((verb) => STORES_SECRETS.test(verb));
  const readsSecret = logsIn || stores || ASKS_FOR_PASSWORD.test(program) ||
    (program === "sudo" && has("-S", "--stdin")) ||
    args.some((arg) => /^--?(?:with-token|[\w-]*(?:pass|token|secret|key)\w*-(?:stdin|fd))/.test(arg));
  const followsName = (at: number): boolean =>
    isSecretName(operands[at - 1] ?? "") && !(stores && /^secrets?$/.test(operands[at - 1])) &&
    !SETS.test(operands[at]);
  const endsInSecret = (program === "htpasswd" && args.some((arg) => /^-\w*b/.test(arg))) ||
    (/^(?:vault|bao|rabbitmqctl|cf)$/.test(program) && logsIn) || (program === "mc" && sets) ||
    verbs.some((verb) => /^(?:add-)?authtoken$|-password$|^(?:env|secrets?):set$/.test(verb));
  return [
    ...logsIn ? values("-p", "-t") : [],
    ...stores ? values("-b", "-v", "--body", "--value", "--data", "--secret-string", "--string-value") : [],
    ...stores ? args.flatMap((arg) => /^(?:--from-literal=)?[\w.][\w.-]*=(.+)/s.exec(arg)?.[1] ?? []) : [],
    ...sets ? operands.filter((_, at) => followsName(at)) : [],
    ...endsInSecret && operands.length > 1 ? operands.slice(-1) : [],
    ...readsSecret ? stdin.split("\n") : [],
    ...operands.flatMap((word) =>
      /^(?:sqlplus|sql|expdp|impdp|rman)$/.test(program) && /^\w+\/([^@]+)/.exec(word)?.[1] || []
    ),
  ];
}

function secretsOfRun(run: Run): string[] {
  const { program, args, env, stdin = "" } = run;
  const texts = [...args, ...Object.entries(env).map(([name, value]) => `${name}=${value}`), stdin];
  return [...byOption(program, args), ...byPosition(run), ...texts.flatMap(within)];
}

/** The reader reports a variable only where a program is given it. */
function assigned(command: string): string[] {
  const values: string[] = [];
  const pending: bash.SyntaxNode[] = [bash.parse(command)];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node.type === "Assignment" && node.value.type === "Word" && !/^"?\$[({\w]/.test(node.value.text)) {
      if (isSecretName(node.name) || looksRandom(node.value.value)) values.push(node.value.value);
    }
    bash.forEachChild(node, (child) => void pending.push(child));
  }
  return values;
}

/** Longest first. Where a value may or may not be a secret, it counts as one. */
export function secretsOfCommand(command: string, shell: Shell): string[] {
  const found = [shell, ...shell.inner ?? []].flatMap(({ runs, accesses }) => [
    ...runs.flatMap(secretsOfRun),
    ...accesses.flatMap(({ path, content = "" }) =>
      SECRET_FILE.test(path)
        ? content.slice(0, MAX_SEARCHED).split("\n").map((line) => line.replace(/^(?:export )?\w+=|^.*password /, ""))
        : within(content)
    ),
  ]);
  const pieces = [...assigned(command.slice(0, MAX_SEARCHED)), ...found].flatMap((value) => value.split(MARKS));
  // A token of a known format is left to `mask`, and a path only says where a secret is.
  const isSecret = (value: string): boolean =>
    /[\p{L}\d]/u.test(value) && !/^(?:true|false|yes|no|on|off|none|null|[01])$|^[.~]{0,2}\/[\w./-]*$/i.test(value) &&
    findSecrets(value)[0]?.value !== value;
  return [...new Set(pieces.map((value) => value.trim()))].filter(isSecret).slice(0, MAX_SECRETS)
    .sort((a, b) => b.length - a.length);
}

/** Masks each of the secrets, with whatever quotes and backslashes a shell's spelling has put between its characters. */
export function hide(text: string, secrets: readonly string[]): string {
  // The word at a cut may be the beginning of one.
  const whole = secrets.length
    ? text.split(CUT).map((part, at, { length }) => at < length - 1 ? part.slice(0, part.lastIndexOf(" ") + 1) : part)
      .join(CUT)
    : text;
  return secrets.reduce((rest, secret) => {
    const characters = [...secret.slice(0, MAX_MATCHED).replace(/(?<=.)[\\'"$`]/gs, "")];
    const spelled = characters.map((each) => /\s/.test(each) ? String.raw`(?:\s|[nt])` : each.replace(/\W/, "\\$&"))
      .join(String.raw`[\\'"$${"`"}]{0,16}`) + (secret.length > MAX_MATCHED ? String.raw`\S*` : "");
    const pattern = secret.length < MIN_DISTINCT ? String.raw`(?<=^|[^\w-]|-[pP])${spelled}(?![\w\]])` : spelled;
    return rest.replace(new RegExp(pattern, "g"), MASK);
  }, whole);
}

/** Of a command that cannot be read, no word is known to be harmless. */
export const unread = (command: string): string => `${/^\s*[\w./-]*/.exec(command)![0]} …[not read]`;

/** For a line that is no call's, such as a check in the settings. */
export function maskCommand(command: string): string {
  try {
    return mask(hide(command, secretsOfCommand(command, readShell(command, { cwd: "/", env: {} }))));
  } catch {
    return unread(command);
  }
}
