/** One GET, through a proxy where one is set. Node's `fetch` takes none. */
import { Buffer } from "node:buffer";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { getProxyForUrl } from "proxy-from-env";

export interface Reply {
  status: number;
  location?: string;
  body: string;
  /** The body was longer than allowed, and this is its start. */
  isCut: boolean;
}

export interface Request {
  headers: Record<string, string>;
  signal: AbortSignal;
  maxBytes: number;
  proxy?: string;
}

/** The header for a login that a URL holds. */
export const loginOf = ({ username, password }: URL): string | undefined =>
  username ? `Basic ${Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64")}` : undefined;

async function send(url: URL, { headers: given, signal, proxy: own }: Request): Promise<IncomingMessage> {
  const address = url.origin + url.pathname + url.search;
  const named = own ?? getProxyForUrl(address);
  const proxy = named ? new URL(named.includes("://") ? named : `http://${named}`) : undefined;
  const headers = { ...given, "accept-encoding": "gzip" };
  // An https address is reached through a tunnel. For http, the proxy is asked for the whole address.
  const agent = proxy && url.protocol === "https:"
    ? new (await import("https-proxy-agent")).HttpsProxyAgent(proxy)
    : undefined;
  const login = proxy && loginOf(proxy);
  const [target, options] = proxy && !agent
    ? [proxy.origin, {
      path: address,
      headers: { ...headers, host: url.host, ...login && { "proxy-authorization": login } },
    }]
    : [address, { headers, agent }];
  return new Promise((resolve, reject) =>
    (target.startsWith("https:") ? https : http).get(target, { ...options, signal }, resolve).on("error", reject)
  );
}

export async function get(url: URL, request: Request): Promise<Reply> {
  const response = await send(url, request);
  const { statusCode: status = 0, headers } = response;
  const chunks: Buffer[] = [];
  let size = 0;
  if (status !== 200) response.destroy();
  else {
    for await (
      const chunk of headers["content-encoding"] === "gzip" ? pipeline(response, createGunzip(), () => {}) : response
    ) {
      chunks.push(chunk);
      if ((size += chunk.length) > request.maxBytes) break;
    }
  }
  return { status, location: headers.location, body: Buffer.concat(chunks).toString(), isCut: size > request.maxBytes };
}
