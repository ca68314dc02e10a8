/**
 * Finds a package's file that is not code. The build sees each call, and copies the file to the unit's `lib/packages/`.
 */
import { createRequire } from "node:module";
import { basename, join } from "../util/path.ts";
import { modulePath } from "./entry_point.ts";

/** For a module in a unit's `lib/`. `id` must be written out. */
export function packageAsset(meta: ImportMeta, id: string): string {
  const file = modulePath(meta);
  return file.endsWith(".ts") ? createRequire(file).resolve(id) : join(file, "../packages", basename(id));
}
