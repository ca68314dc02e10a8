/** Where zeugnis writes, and the check that comes before every write. */
import { exists, replaceFile, statOf } from "#kit/fs/files.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";

export const OUTPUT = "analysis/zeugnis";
/** Where the original wrote under its earlier name. It is only read. */
export const OLD_OUTPUT = "analysis/confab";

/** Refuses a path that would leave the output folder, by `..` or by a link anywhere below the root. */
export function outputPath(root: string, relative: string): string {
  const names = `${OUTPUT}/${relative}`.split("/");
  if (relative[0] === "/" || names.some((name) => name === ".." || name.includes("\0"))) {
    throw new Refusal(`${JSON.stringify(relative)} would lead out of ${OUTPUT}/`);
  }
  const link = names.map((_, depth) => names.slice(0, depth + 1).join("/")).find((path) =>
    statOf(join(root, path), false)?.isSymbolicLink()
  );
  if (link) throw new Refusal(`${join(root, link)} is a link, and zeugnis writes through none`);
  return join(root, ...names);
}

/** Where to read a ledger or a summary: the old folder's serves until zeugnis has written its own. */
export function storedPath(root: string, name: string): string {
  const [own, old] = [outputPath(root, name), join(root, OLD_OUTPUT, name)];
  return !exists(own) && exists(old) ? old : own;
}

/** Returns the path. */
export function writeOutput(root: string, relative: string, text: string): string {
  const path = outputPath(root, relative);
  replaceFile(path, text);
  return path;
}
