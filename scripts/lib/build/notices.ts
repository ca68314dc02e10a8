/** The licence notices of the packages that a build takes in. */
import { entriesOf, readText } from "#kit/fs/files.ts";
import { join, resolve } from "#kit/util/path.ts";
import { SOURCE_ROOT } from "../source.ts";

/** `inputs` are the paths that esbuild has read. */
export function noticesFor(inputs: string[]): string {
  const folders = new Set(
    inputs.flatMap((input) => /^(?:.*node_modules|\.\.)\/(?:@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []),
  );
  return [...folders].map((path) => resolve(SOURCE_ROOT, path)).map((folder) => {
    const { name, version } = JSON.parse(readText(join(folder, "package.json"))!);
    const licence = entriesOf(folder).find((entry) => /^licen[cs]e/i.test(entry.name));
    if (!licence) throw new Error(`${name} has no licence file to pass on`);
    return `${name} ${version}\n\n${readText(join(folder, licence.name))!.replaceAll("\r\n", "\n").trim()}\n`;
  }).sort().join(`\n${"-".repeat(80)}\n\n`);
}
