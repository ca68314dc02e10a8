/** Keeps the last compilation beside the packages, so that installing into a second project takes no second build. */
import { isFolder, peek, readBytes, replaceFile } from "#kit/fs/files.ts";
import { sha256 } from "#kit/util/hash.ts";
import { join } from "#kit/util/path.ts";
import { SOURCE_ROOT, sourceFiles } from "../source.ts";

const PACKAGES = join(SOURCE_ROOT, "node_modules");
const FILE = join(PACKAGES, ".cache/riegel/build-v1.json");

function sourceHash(): string {
  const paths = [
    ...["harness", "plugins", "scripts"].flatMap(sourceFiles),
    "package.json",
    "node_modules/.package-lock.json",
  ];
  return sha256(paths.map((path) => `${path}\0${sha256(readBytes(join(SOURCE_ROOT, path)) ?? "")}`).join("\0"));
}

/** What `make` gives, which must survive JSON. It is made anew when any source file or installed package differs. */
export async function cached<T>(make: () => Promise<T>): Promise<T> {
  if (!isFolder(PACKAGES)) return await make();
  const key = `${sourceHash()}\n`;
  const stored = peek(FILE, 2 ** 27);
  if (stored?.startsWith(key)) return JSON.parse(stored.slice(key.length));
  const made = await make();
  try {
    replaceFile(FILE, key + JSON.stringify(made));
  } catch {
    // A read-only package folder only makes the next build as slow as this one.
  }
  return made;
}
