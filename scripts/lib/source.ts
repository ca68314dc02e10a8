/** The source tree that these scripts belong to: a checkout, or the package under someone's node_modules. */
import { filesBelow, isFolder, readText } from "#kit/files.ts";
import { modulePath } from "#kit/main.ts";
import { basename, join } from "#kit/path.ts";
import { findUp, physical } from "#kit/places.ts";
import { unitsOf } from "#kit/registry.ts";

export const SOURCE_ROOT: string = join(modulePath(import.meta), "../../..");

export const PACKAGE: { version: string; description: string; dependencies: Record<string, string> } = JSON.parse(
  readText(join(SOURCE_ROOT, "package.json"))!,
);

export function pluginNames(): string[] {
  return unitsOf(join(SOURCE_ROOT, "harness")).slice(1).map((unit) => basename(unit));
}

/** The files below a folder of the source, relative to its root. */
export function sourceFiles(folder: string): string[] {
  return filesBelow(join(SOURCE_ROOT, folder), (path) => /(?:^|\/)(?:node_modules|\.DS_Store)$/.test(path)).map((
    path,
  ) => `${folder}/${path}`);
}

/** Where Node would find a package, starting from a folder. */
export function packageFolder(name: string, from = SOURCE_ROOT): string | undefined {
  const holder = findUp(from, (folder) => isFolder(join(folder, "node_modules", name)));
  return holder === undefined ? undefined : physical(join(holder, "node_modules", name));
}
