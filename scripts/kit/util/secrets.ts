/**
 * Recognises credentials in text, and masks them.
 *
 * ```ts
 * findSecrets(`ghp_${"aB3dE6".repeat(6)}`)[0]?.kind; // "GitHub token"
 * mask("curl -H 'Authorization: Bearer abc'"); // "curl -H 'Authorization: Bearer [masked]'"
 * ```
 */

export interface Secret {
  kind: string;
  value: string;
}

export const MASK = "[masked]";

/** Formats that announce themselves. Every repeat is bounded, so that no text makes the search slow. */
const TOKENS: Record<string, RegExp> = {
  "GitHub token": /\bghs_\w{1,30}_eyJ[\w.-]{30,4096}|\bgh[pousr]_[A-Za-z0-9]{36,255}|\bgithub_pat_\w{50,255}/g,
  "GitLab token":
    /\b(?:gl(?:pat|rtr?|dt|cbt|ptt|ft|imt|agent|oas|soat|ffct|wt)-|GR1348941)[\w-]{20,300}(?:\.\w{2,9}){0,2}/g,
  "AWS Bedrock key": /\bABSK[A-Za-z0-9+/]{100,300}={0,2}|\bbedrock-api-key-[A-Za-z0-9+/]{100,4096}={0,2}/g,
  "AWS access key": /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  "AWS secret key": /(?<=aws_secret_access_key["' ]{0,3}[=:]["' ]{0,3})[A-Za-z0-9/+]{40}(?![\w/+])/gi,
  "Anthropic key": /\bsk-ant-[a-z]{2,8}\d\d-[\w-]{32,255}/g,
  "OpenAI key": /\bsk-(?:proj|svcacct|admin)-[\w-]{40,255}|\bsk-[A-Za-z0-9]{48}\b/g,
  "Slack token":
    /\b(?:xox[abceprs]-\d{6,15}|xapp-\d-[A-Z0-9]{6,15})-[A-Za-z0-9-]{10,255}|\bxoxe(?:\.xox[bp])?-\d-[A-Za-z0-9]{40,400}/g,
  "Slack webhook": /hooks\.slack\.com\/services\/T\w{6,15}\/B\w{6,15}\/\w{20,40}/g,
  "Stripe live key": /\b[sr]k_live_[A-Za-z0-9]{20,255}/g,
  "Google API key": /\bAIza[\w-]{35}(?![\w-])/g,
  "npm token": /\bnpm_[A-Za-z0-9]{36}\b/g,
  "PyPI token": /\bpypi-AgE[\w-]{50,500}/g,
  "Hugging Face token": /\bhf_[A-Za-z0-9]{34,40}\b/g,
  "SendGrid key": /\bSG\.[\w-]{22}\.[\w-]{43}/g,
  "DigitalOcean token": /\bdo[opr]_v1_[a-f0-9]{64}/g,
  "private key":
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[\s"'+,]|\\[rn]){0,40}(?:[A-Z][\w-]{3,12}: [^\n\\]{1,80}(?:\s|\\[rn]){1,9}){0,3}[A-Za-z0-9+/]{20,80}/g,
};

const PLACEHOLDER = /example|xxxxx|placeholder|redacted|dummy|your[_-]?(?:key|token|api)|(.)\1{11}/i;

/** Live-looking credentials. Documentation's placeholders are left out. */
export function findSecrets(text: string): Secret[] {
  // One script is the content of each of its writes, of which there may be thousands.
  if (last?.text !== text) last = { text, found: search(text) };
  return last.found;
}

let last: { text: string; found: Secret[] } | undefined;

function search(text: string): Secret[] {
  // Every format has such a run. Most text has none, and is spared compiling them all.
  if (text.length < 20 || !/[\w+/-]{20}/.test(text)) return [];
  return Object.entries(TOKENS).flatMap(([kind, pattern]) =>
    (text.match(pattern) ?? [])
      // An OpenSSH key really does hold long runs of one letter.
      .filter((value) => kind === "private key" || !PLACEHOLDER.test(value))
      .map((value) => ({ kind, value }))
  );
}

const NAME = String
  .raw`(?:token|secret|passw(?:or)?d|passphrase|api[_-]?key|access[_-]?key|private[_-]?key|credentials?)`;
const VALUE = String.raw`(?:"[^"]{0,4096}"|\$?'[^']{0,4096}'|[^\s"'&;|\x60]+)`;

/** Secrets known only by where they stand. The first group is kept. */
const IN_CONTEXT: RegExp[] = [
  // A user's name may hold an @, and a password a slash. Digits before a slash are a port.
  /(\b[a-z][a-z0-9+.-]{1,20}:\/\/[^\s/:]{0,200}:)(?!\d{1,5}(?:[/?#]|[\s"']|$))[^\s]{1,500}(?=@)/gi,
  /(\bhttps?:\/\/)[\w-]{20,500}(?=@)/gi,
  /(\b(?:authorization|cookie|x-[\w-]{0,30}(?:key|token)|private-token)["']?:(?![^\s/]{0,500}@) {0,3}["']?(?:(?:bearer|basic|token) )?)[^\n"'`]+/gi,
  /(\bbearer )[\w.~+/=-]{8,}/gi,
  new RegExp(String.raw`(${NAME}\w{0,30}(?:=|["'] ?[:=] ?| = |: (?=["']|\S*\d)))${VALUE}`, "gi"),
  new RegExp(String.raw`(_(?:KEY|PASS|PWD|PAT|AUTH)=)${VALUE}`, "g"),
  new RegExp(String.raw`(--[\w-]{0,20}${NAME} {1,9})(?!-)${VALUE}`, "gi"),
  /(\b(?:identified(?: with \w{1,40})? (?:by|as)|password(?: for \S{1,100} ?=)?) {1,9}(?:password ?\(?)?)[EN]?'[^']{1,500}'/gi,
  /([?&](?:sig|signature|x-amz-signature|key|code|auth|pass|pwd)=)[^\s&"'#]{6,2000}/gi,
  /(\s(?:-u|--user)[ =]["']?[^\s:%]{1,100}:)(?!\/\/)[^\s"']+/g,
  new RegExp(String.raw`(\b(?:mysql\w{0,8}|sshpass|docker login)\b[^\n;|&]{0,200}? -p ?)${VALUE}`, "g"),
  /()\beyJ[\w-]{8,4096}\.[\w-]{8,4096}\.[\w-]{8,4096}/g,
];

/** Errs towards masking: it also hides placeholders, passwords in URLs, and values of names such as `*_TOKEN`. */
export function mask(text: string): string {
  let masked = text.replace(/-----BEGIN [A-Z ]{0,20}PRIVATE KEY[^]*?(?:-----END [A-Z ]{0,40}-----|$)/g, MASK);
  for (const pattern of Object.values(TOKENS)) masked = masked.replace(pattern, MASK);
  for (const pattern of IN_CONTEXT) masked = masked.replace(pattern, `$1${MASK}`);
  return masked;
}

/** The values that `mask` would hide for where they stand, without their quotes. */
export function secretsByContext(text: string): string[] {
  return IN_CONTEXT.flatMap((pattern) =>
    [...text.matchAll(pattern)].map(([whole, kept]) => whole.slice(kept.length).replace(/^[$EN]?(["'])(.*)\1$/s, "$2"))
  );
}
