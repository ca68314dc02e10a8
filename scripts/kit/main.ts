/**
 * Tells a file about itself, the same under tsx, Deno and the build.
 *
 * ```ts
 * if (isMain(import.meta)) console.log(moduleName(import.meta));
 * ```
 */
import process from "node:process";
import { basename, extname, fromFileUrl, resolve } from "./path.ts";
import { physical } from "./places.ts";

export function modulePath(meta: ImportMeta): string {
  return meta.filename ?? fromFileUrl(meta.url);
}

export function moduleName(meta: ImportMeta): string {
  return basename(modulePath(meta), extname(modulePath(meta)));
}

export function isMain(meta: ImportMeta): boolean {
  if (meta.main) return true;
  const file = modulePath(meta);
  const started = process.argv[1] ?? "";
  return started.endsWith(file.slice(file.lastIndexOf("/") + 1)) && physical(resolve(started)) === physical(file);
}
