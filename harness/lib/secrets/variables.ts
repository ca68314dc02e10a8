/** Which variables hold a secret. A value that is known decides, and otherwise the name does. */
import { findSecrets } from "#kit/util/secrets.ts";

const SECRET_NAME =
  /(?:^|_)(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|APIKEY|CREDENTIALS?)(?:$|_)|_(?:KEY|PASS|PAT|PWD|KEY_BASE)$|^PGPASSWORD$/;
const ABOUT_A_SECRET =
  /_(?:FILE|PATH|DIR|NAME|URL|URI|ID|ARN|LIMIT|COUNT|LENGTH|TTL|TYPE|ENDPOINT|EXPIRY|HELPER)$|PUBLIC|PUBLISHABLE|(?:CACHE|SORT|OBJECT|S3|ISSUE|PROJECT|PARTITION|PRIMARY)_KEY|^GOOGLE_APPLICATION/;
const CONNECTION = /(?:DATABASE|DB|POSTGRES\w*|MYSQL|MONGO\w*|REDIS|AMQP)_UR[LI]$|_DSN$|CONNECTION_STRING$/;
const LOGIN_IN_URL = /:\/\/[^\s/:@]*:[^\s/@]+@|\bpassword=[^\s;&]/i;
const NO_SECRET = /^(?:|[/~].*|\d{1,7}|true|false|yes|no|on|off)$/i;

/** What secret lines look like, for output that cannot be known. */
export const SAMPLE_LINES = [
  "API_KEY=x",
  "SECRET_KEY=x",
  "AUTH_TOKEN=x",
  "DB_PASSWORD=x",
  "DATABASE_URL=x",
  "AWS_SECRET_ACCESS_KEY=x",
];

export function holdsSecret(name: string, value: string | undefined): boolean {
  const isNamedSo = SECRET_NAME.test(name) && !ABOUT_A_SECRET.test(name);
  if (value === undefined) return isNamedSo || CONNECTION.test(name);
  return (isNamedSo && !NO_SECRET.test(value)) || LOGIN_IN_URL.test(value) || findSecrets(value).length > 0;
}

/** The name and the value in a line of an environment file, also in one that is commented out. */
export function assignmentIn(line: string): [name: string, value: string] | undefined {
  const [, name, value] = /^[\s#]*(?:export\s+)?([\w.-]+)\s*[=:]\s*(.*)/.exec(line) ?? [];
  return name ? [name, value.trim().replace(/^(["'])(.*)\1.*$/, "$2")] : undefined;
}

export function isSecretLine(line: string): boolean {
  const [name, value] = assignmentIn(line) ?? ["", line];
  return holdsSecret(name.toUpperCase(), value);
}
