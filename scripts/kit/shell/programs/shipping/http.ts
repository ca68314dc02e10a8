/** The HTTP request that a run of curl, wget, HTTPie or a forge's `api` subcommand makes. */
import type { Run } from "../../model.ts";
import { parseOptions } from "../../options.ts";

export interface HttpRequest {
  /** In upper case. */
  method: string;
  urls: string[];
  body: string;
}

const FIELDS = ["-f", "-F", "--field", "--raw-field", "--input"];
const CURL_DATA = ["-d", "--data", "--data-raw", "--data-binary", "--data-urlencode", "--json", "-F", "--form"];
const WGET_DATA = ["--post-data", "--post-file", "--body-data", "--body-file"];

const API_VALUED = `${FIELDS.join(" ")} -X --method -H --header -q --jq --hostname --cache`;
export const CURL_VALUED = `${
  CURL_DATA.join(" ")
} -X --request -H --header -u --user -o --output -w -T --upload-file --url -A -m`;
export const WGET_VALUED = `${WGET_DATA.join(" ")} --method --header -O`;
export const HTTPIE_VALUED = "-a --auth -A --auth-type";

const request = (method: string, urls: string[], body: string[]): HttpRequest => ({
  method: method.toUpperCase(),
  urls,
  body: body.join("\n"),
});

export function httpRequestOf({ program, args, stdin = "" }: Run): HttpRequest | undefined {
  if (program === "curl") {
    const options = parseOptions(args, CURL_VALUED);
    const sends = options.has(...CURL_DATA) && !options.has("-G", "--get");
    const implied = options.has("-T", "--upload-file") ? "PUT" : sends ? "POST" : "GET";
    const urls = [...options.operands, ...options.values("--url")];
    return request(options.value("-X", "--request") ?? implied, urls, [...options.values(...CURL_DATA), stdin]);
  }
  if (program === "wget") {
    const options = parseOptions(args, WGET_VALUED);
    const method = options.value("--method") ?? (options.has(...WGET_DATA) ? "POST" : "GET");
    return request(method, options.operands, options.values(...WGET_DATA));
  }
  if (/^(?:https?|xhs?)$/.test(program)) {
    const { operands } = parseOptions(args, HTTPIE_VALUED);
    const stated = /^[A-Z]+$/i.test(operands[0] ?? "");
    const [url = "", ...items] = operands.slice(stated ? 1 : 0);
    const implied = items.some((item) => /^[\w-]+:?=(?!=)/.test(item)) ? "POST" : "GET";
    return request(stated ? operands[0] : implied, [url], items);
  }
  // The `api` subcommand has its own option parsing, as `-f` takes a value here and none elsewhere.
  const options = parseOptions(args, API_VALUED);
  if (options.operands[0] !== "api") return undefined;
  const method = options.value("-X", "--method") ?? (options.has(...FIELDS) ? "POST" : "GET");
  return request(method, options.operands.slice(1), [...options.values(...FIELDS), stdin]);
}

/** A URL's path, with a slash before it and none after it. The host stays in it. */
export const pathOfUrl = (url: string): string => `/${url.replace(/[?#].*/s, "").replace(/\/$/, "")}`;
