/**
 * Stands in for `@std/path`, which is on JSR only. Names and signatures are @std's, so a swap is one edit.
 *
 * ```ts
 * join(dirname(fromFileUrl(import.meta.url)), "data");
 * ```
 */
import { fileURLToPath, pathToFileURL } from "node:url";

export { basename, dirname, extname, isAbsolute, join, relative, resolve } from "node:path";

export function fromFileUrl(url: string | URL): string {
  return fileURLToPath(url);
}

export function toFileUrl(path: string): URL {
  return pathToFileURL(path);
}
