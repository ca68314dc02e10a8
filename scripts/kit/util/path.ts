/**
 * Stands in for `@std/path`, which is on JSR only. Names and signatures are @std's, so a swap is one edit.
 *
 * ```ts
 * join(dirname(fromFileUrl(import.meta.url)), "data");
 * ```
 */
import { join as joinAny, relative as relativeAny, resolve as resolveAny } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

export { basename, dirname, extname, isAbsolute } from "node:path";

/** Node normalises a path letter by letter, which costs a hook 7% of its time. Most paths are absolute and normal already. */
const NEEDS_WORK = /^(?!\/)|\/\.{0,2}(?:\/|$)/;

export function join(...parts: string[]): string {
  const path = parts.join("/");
  return !parts[0] || NEEDS_WORK.test(path) ? joinAny(...parts) : path;
}

export function resolve(...parts: string[]): string {
  const path = parts.join("/");
  return !parts[0] || NEEDS_WORK.test(path) ? resolveAny(...parts) : path;
}

export function relative(from: string, to: string): string {
  return from && to.startsWith(`${from}/`) && !NEEDS_WORK.test(to) ? to.slice(from.length + 1) : relativeAny(from, to);
}

export function fromFileUrl(url: string | URL): string {
  return fileURLToPath(url);
}

export function toFileUrl(path: string): URL {
  return pathToFileURL(path);
}
