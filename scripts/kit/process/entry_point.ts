/**
 * Tells a file about itself, the same under tsx, Deno and the build.
 *
 * ```ts
 * if (isMain(import.meta)) console.log(moduleName(import.meta));
 * ```
 */
import process from "node:process";
import { realPath } from "../fs/real_path.ts";
import { basename, extname, fromFileUrl, resolve } from "../util/path.ts";

export function modulePath(meta: ImportMeta): string {
  return meta.filename ?? fromFileUrl(meta.url);
}

export function moduleName(meta: ImportMeta): string {
  return basename(modulePath(meta), extname(modulePath(meta)));
}

/** The folder of the rig or plugin that a module of its `lib/` belongs to. The build moves such a module within `lib/`. */
export function unitFolder(meta: ImportMeta): string {
  return modulePath(meta).slice(0, modulePath(meta).lastIndexOf("/lib/"));
}

export function isMain(meta: ImportMeta): boolean {
  if (meta.main) return true;
  const file = modulePath(meta);
  const started = process.argv[1] ?? "";
  return started.endsWith(file.slice(file.lastIndexOf("/") + 1)) && realPath(resolve(started)) === realPath(file);
}
