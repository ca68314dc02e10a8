/** Asks registries: GET only, a few at a time, each bounded in time and size. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Ecosystem, Registry } from "./ecosystem.ts";
import { get, loginOf, type Reply } from "./http.ts";

const AT_ONCE = 8;
/** The list of a much released package's versions has many megabytes. */
const MAX_BYTES = 2 ** 25;
const MAX_REDIRECTS = 3;
/** After this many failures in a row a host is left alone, so that a dead one costs about two timeouts in all. */
const MAX_FAILURES = 2 * AT_ONCE;
/** The published rate limits. */
const GAP_MS: Record<string, number> = { "crates.io": 1000, "rubygems.org": 100 };

export type Answer = { status: "exists"; releases: number; versions: string[] } | { status: "not_found" } | {
  status: "skipped";
  why: string;
};

interface Host {
  running: number;
  waiting: (() => void)[];
  failures: number;
  lastFailure: string;
  nextStart: number;
}

const skipped = (why: string): Answer => ({ status: "skipped", why });

/** Without a user, a password or a path, where some registries keep their token. */
export const hostOf = (url: string): string => URL.canParse(url) ? new URL(url).host : "the registry";

function judged({ status, body, isCut }: Reply, ecosystem: Ecosystem): Answer {
  if (status !== 200) return status === 404 || status === 410 ? { status: "not_found" } : skipped(`HTTP ${status}`);
  if (isCut && /^\s*\{/.test(body)) return { status: "exists", releases: Infinity, versions: [] };
  const [releases, versions] = [ecosystem.releases(body), isCut ? [] : ecosystem.versions?.listed(body) ?? []];
  if (releases === undefined && !versions.length) return skipped("an answer that is not a registry's");
  return releases === 0
    ? { status: "not_found" }
    : { status: "exists", releases: releases ?? versions.length, versions };
}

export class Lookups {
  private readonly answers = new Map<string, Promise<Answer>>();
  private readonly hosts = new Map<string, Host>();

  constructor(private readonly timeoutSeconds: number, private readonly isOffline: boolean) {}

  /** `which` picks one of the ecosystem's two addresses, or is a range to ask for. */
  ask(ecosystem: Ecosystem, registry: Registry, name: string, which: 0 | 1 | string = 0): Promise<Answer> {
    if (this.isOffline) return Promise.resolve(skipped("offline"));
    if (!ecosystem.validName.test(name)) return Promise.resolve(skipped("not a valid name"));
    const base = registry.url.replace(/\/+$/, "");
    const address = typeof which === "string"
      ? ecosystem.versions!.address(base, name, which)
      : ecosystem.addresses(base, name)[which];
    if (!/^https?:\/\//.test(address) || address.includes("${") || !URL.canParse(address)) {
      return Promise.resolve(skipped("the registry's address is not a plain http(s) URL"));
    }
    if (!this.answers.has(address)) this.answers.set(address, this.inTurn(new URL(address), ecosystem, registry));
    return this.answers.get(address)!;
  }

  private async inTurn(url: URL, ecosystem: Ecosystem, registry: Registry): Promise<Answer> {
    const host = this.hosts.get(url.host) ?? { running: 0, waiting: [], failures: 0, lastFailure: "", nextStart: 0 };
    this.hosts.set(url.host, host);
    if (host.running < AT_ONCE) host.running++;
    else await new Promise<void>((resume) => host.waiting.push(resume));
    try {
      if (host.failures >= MAX_FAILURES) return skipped(host.lastFailure);
      const wait = Math.max(host.nextStart - Date.now(), 0);
      host.nextStart = Date.now() + wait + (GAP_MS[url.host] ?? 0);
      if (wait) await sleep(wait);
      // The error's own text may quote the address or a header.
      const answer = await this.get(url, ecosystem, registry).catch((error) =>
        skipped(/Timeout|Abort/.test(error?.name) ? `no answer in ${this.timeoutSeconds} s` : "no connection")
      );
      if (answer.status !== "skipped") host.failures = 0;
      else [host.failures, host.lastFailure] = [host.failures + 1, answer.why];
      return answer;
    } finally {
      const next = host.waiting.shift();
      if (next) next();
      else host.running--;
    }
  }

  private async get(start: URL, ecosystem: Ecosystem, registry: Registry): Promise<Answer> {
    const authorization = loginOf(start) ?? registry.authorization;
    const headers = {
      accept: ecosystem.accept,
      "user-agent": "riegel-zeugnis (dependency audit)",
      ...authorization && { authorization },
    };
    const signal = AbortSignal.timeout(Math.ceil(this.timeoutSeconds * 1000));
    let url = start;
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const reply = await get(url, { headers, signal, maxBytes: MAX_BYTES, proxy: registry.proxy })
        .catch((error) => Promise.reject(signal.aborted ? signal.reason : error));
      const location = reply.status >= 300 && reply.status < 400 && reply.location;
      if (!location) return judged(reply, ecosystem);
      url = new URL(location, url);
      if (url.origin !== start.origin) return skipped("a redirect to another origin");
    }
    return skipped("too many redirects");
  }
}
