/** Requests to GitHub's REST API. The token goes to one origin only, and into no error. */
import { Buffer } from "node:buffer";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { EnvHttpProxyAgent, fetch, type Headers, type RequestInit, type Response } from "undici";
import type { Environment } from "#kit/fs/real_path.ts";
import { errorCode } from "#kit/util/errors.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { AuthError, ConfigError, NotFound, RateLimited, TaskStoreError, Unavailable } from "./errors.ts";

const MAX_REDIRECTS = 5;
const MAX_BODY_BYTES = 2 ** 25;
const MAX_QUOTED_LENGTH = 300;
const MAX_WAIT_S = 30;
const RETRY_PAUSE_S = 0.25;
/** What GitHub asks for when a limit names no time. */
const DEFAULT_WAIT_S = 60;

export interface Connection {
  baseUrl: string;
  token: string;
  tokenEnv: string;
  apiVersion: string;
  /** For one attempt, its redirects and its body included. */
  timeoutMs: number;
  route: EnvHttpProxyAgent;
}

/** Only https goes through a proxy: plain http is for loopback, and would show the proxy the token. */
export function routeOf(env: Environment): EnvHttpProxyAgent {
  const given = (env.https_proxy || env.HTTPS_PROXY || "").trim();
  const httpsProxy = given && !given.includes("://") ? `http://${given}` : given;
  if (httpsProxy && !(/^https?:/i.test(httpsProxy) && URL.canParse(httpsProxy))) {
    throw new ConfigError("HTTPS_PROXY is not an http or https address.");
  }
  // undici 6 warns that this class is experimental. It is stable in undici 7, which needs a later Node than we ask for.
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return new EnvHttpProxyAgent({ httpProxy: "", httpsProxy, noProxy: env.no_proxy || env.NO_PROXY || "" });
  } finally {
    process.emitWarning = emitWarning;
  }
}

export interface Answer {
  data: unknown;
  /** The next page's address. */
  next?: string;
}

/** A server's words, which may echo the request. */
function quoted(text: string, { token }: Connection): string {
  return printable(excerpt(text.replaceAll(token, "[masked]"), MAX_QUOTED_LENGTH));
}

function sameOrigin(target: string, from: string, what: string): string {
  const url = URL.canParse(target, from) ? new URL(target, from) : undefined;
  if (url?.origin === new URL(from).origin && !url.username && !url.password) return url.href;
  throw new ConfigError(
    `${what} leads away from ${new URL(from).origin}, and was not followed. Check github.base_url.`,
  );
}

function nextPage(link: string | null): string | undefined {
  const links = [...link?.matchAll(/<([^>]*)>([^<]*)/g) ?? []];
  return links.find(([, , parameters]) => /;\s*rel=(?:next\b|"(?:[^"]* )?next[ "])/i.test(parameters))?.[1];
}

function waitOf(headers: Headers): number {
  const after = headers.get("retry-after")?.trim() ?? "";
  if (/^\d{1,9}$/.test(after)) return Number(after);
  const reset = headers.get("x-ratelimit-remaining") === "0" ? Number(headers.get("x-ratelimit-reset")) * 1000 : 0;
  const until = Date.parse(after) || reset;
  // The server's clock set the time, so the server's clock measures it.
  const now = Date.parse(headers.get("date") ?? "") || Date.now();
  return until ? Math.max(0, Math.ceil((until - now) / 1000)) : DEFAULT_WAIT_S;
}

function failure({ status, headers }: Response, data: unknown, connection: Connection): TaskStoreError {
  const { message } = (data ?? {}) as { message?: unknown };
  const said = typeof message === "string" ? message : "";
  const what = `GitHub answered ${status}${said && ` (${quoted(said, connection)})`}.`;
  const limited = headers.has("retry-after") || headers.get("x-ratelimit-remaining") === "0" ||
    /rate limit|abuse detection/i.test(said);
  if (status === 429 || (status === 403 && limited)) {
    const wait = waitOf(headers);
    return new RateLimited(`${what} Try again in ${wait} s.`, wait);
  }
  if (status === 401 || status === 403) {
    return new AuthError(
      `${what} Check the token in ${connection.tokenEnv}, and its access to the repository's issues.`,
    );
  }
  if (status === 404) return new NotFound(`${what} A private repository that the token cannot see looks the same.`);
  if (status === 410) return new NotFound(what);
  return status >= 400 && status < 500 && status !== 408 ? new ConfigError(what) : new Unavailable(what);
}

/** Undefined when the body is not JSON. The parser's own error would quote it. */
async function dataOf(response: Response): Promise<unknown> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    if ((size += chunk.length) > MAX_BODY_BYTES) throw new Unavailable(`The answer is over ${MAX_BODY_BYTES} bytes.`);
    chunks.push(chunk);
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString("utf8"));
  } catch {
    return undefined;
  }
}

async function exchange(connection: Connection, start: string, body: string | undefined): Promise<Answer> {
  const options: RequestInit = {
    method: body === undefined ? "GET" : "POST",
    body,
    dispatcher: connection.route,
    redirect: "manual",
    signal: AbortSignal.timeout(connection.timeoutMs),
    headers: {
      accept: "application/vnd.github+json",
      authorization: `Bearer ${connection.token}`,
      "user-agent": "riegel",
      "x-github-api-version": connection.apiVersion,
      ...body === undefined ? {} : { "content-type": "application/json" },
    },
  };
  for (let url = start, hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const response = await fetch(url, options);
    const location = response.headers.get("location");
    // A renamed repository or a moved issue. The request was not carried out, so a write may be repeated too.
    if (location && [301, 302, 307, 308].includes(response.status)) {
      await response.body?.cancel();
      url = sameOrigin(location, url, "A redirect");
      continue;
    }
    const data = await dataOf(response);
    if (!response.ok) throw failure(response, data, connection);
    if (data === undefined) throw new Unavailable("The answer is not JSON. Check github.base_url.");
    const next = nextPage(response.headers.get("link"));
    return { data, next: next && sameOrigin(next, url, "The link to the next page") };
  }
  throw new Unavailable(`GitHub redirected more than ${MAX_REDIRECTS} times.`);
}

async function attempt(connection: Connection, url: string, body?: string): Promise<Answer> {
  try {
    return await exchange(connection, url, body);
  } catch (error) {
    if (error instanceof TaskStoreError) throw error;
    const { name, cause } = error as Error;
    // A proxy's refusal lies one level deeper, under a code that says nothing.
    const refusal = /^Proxy response \(\d+\)/.exec(Object(Object(cause).cause).message)?.[0];
    const why = name === "TimeoutError"
      ? `within ${connection.timeoutMs / 1000} s`
      : `(${quoted(String(refusal ?? errorCode(cause) ?? "network failure"), connection)})`;
    const doubt = body === undefined ? "" : " The write may have arrived; look before you repeat it.";
    throw new Unavailable(`No answer from ${new URL(url).origin} ${why}.${doubt}`);
  }
}

/** Tries once more after a server error, a network failure, or a rate limit that ends soon. */
export async function get(connection: Connection, url: string): Promise<Answer> {
  try {
    return await attempt(connection, url);
  } catch (error) {
    const wait = error instanceof RateLimited ? error.retry_after_s : error instanceof Unavailable && RETRY_PAUSE_S;
    if (wait === false || wait > MAX_WAIT_S) throw error;
    await sleep(wait * 1000);
  }
  return attempt(connection, url).catch((error) => {
    if (error instanceof Unavailable) error.attempts = 2;
    throw error;
  });
}

/** Never repeated: a write whose answer was lost may have been carried out. */
export function post(connection: Connection, url: string, data: unknown): Promise<Answer> {
  return attempt(connection, url, JSON.stringify(data));
}
