/** Keeps the last few compilations beside the packages, so that installing into a second project takes no second build. */
import { utimesSync } from "node:fs";
import { entriesOf, isFolder, peek, readBytes, removeFile, replaceFile, statOf } from "#kit/fs/files.ts";
import { sha256 } from "#kit/util/hash.ts";
import { join } from "#kit/util/path.ts";
import { SOURCE_ROOT, sourceFiles } from "../source.ts";

const PACKAGES = join(SOURCE_ROOT, "node_modules");
const FOLDER = join(PACKAGES, ".cache/riegel");
/** Branches, work trees and the tests' copies of the source may share one package folder. A build is about 8 MB. */
const MAX_BUILDS = 6;

function sourceHash(): string {
  const paths = [
    ...["harness", "plugins", "scripts"].flatMap(sourceFiles),
    "package.json",
    "node_modules/.package-lock.json",
  ];
  return sha256(paths.map((path) => `${path}\0${sha256(readBytes(join(SOURCE_ROOT, path)) ?? "")}`).join("\0"));
}

function dropLeastRecentlyUsed(): void {
  entriesOf(FOLDER).filter(({ name }) => name.endsWith(".json"))
    .map(({ name }) => ({ name, used: statOf(join(FOLDER, name))?.mtimeMs ?? 0 }))
    .sort((a, b) => b.used - a.used).slice(MAX_BUILDS)
    .forEach(({ name }) => removeFile(join(FOLDER, name)));
}

/** What `make` gives, which must survive JSON. It is made anew when any source file or installed package differs. */
export async function cached<T>(make: () => Promise<T>): Promise<T> {
  if (!isFolder(PACKAGES)) return await make();
  const file = join(FOLDER, `build-${sourceHash()}.json`);
  const stored = peek(file, 2 ** 27);
  const made: T = stored ? JSON.parse(stored) : await make();
  try {
    if (stored) utimesSync(file, new Date(), new Date());
    else replaceFile(file, JSON.stringify(made));
    dropLeastRecentlyUsed();
  } catch {
    // A read-only package folder only makes the next build as slow as this one.
  }
  return made;
}
