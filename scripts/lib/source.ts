/** The source tree that these scripts belong to: a checkout, or the package under someone's node_modules. */
import { unitsOf } from "#kit/engine/registry.ts";
import { filesBelow, isFolder, readText } from "#kit/fs/files.ts";
import { findUp, realPath } from "#kit/fs/real_path.ts";
import { modulePath } from "#kit/process/entry_point.ts";
import { basename, join } from "#kit/util/path.ts";

export const SOURCE_ROOT: string = join(modulePath(import.meta), "../../..");

interface Package {
  version: string;
  description: string;
  imports: Record<string, string>;
  dependencies: Record<string, string>;
}

export const PACKAGE: Package = JSON.parse(
  readText(join(SOURCE_ROOT, "package.json"))!,
);

/** Our own import map, with the paths of earlier releases, for a package that has the kit in its folder `kit/`. */
export const KIT_IMPORTS: Record<string, string> = Object.fromEntries(
  Object.entries(PACKAGE.imports).map(([name, path]) => [name, path.replace("./scripts/", "./")]),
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
  return holder === undefined ? undefined : realPath(join(holder, "node_modules", name));
}
