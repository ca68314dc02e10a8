/**
 * Plants a defect in a temporary copy of a module, so that a selftest can show that its cases notice.
 */
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { readText, replaceFile } from "../fs/files.ts";
import { dirname, join, resolve, toFileUrl } from "../util/path.ts";
import { scratchFolder } from "./scratch.ts";

const IMPORT = /(from |import\()"([#.][^"]+)"/g;

/**
 * Imports a copy of `source` with one edit. The edit is made in `target`, which is `source` or a module that it
 * reaches by relative imports; the modules between the two are copied too.
 */
export async function sabotaged(
  source: string,
  [from, to]: [string | RegExp, string],
  target = source,
): Promise<Record<string, unknown>> {
  assert.ok(readText(target)!.replace(from, "") !== readText(target), "the sabotage finds nothing to edit");
  const folder = scratchFolder();
  const locations = new Map<string, string>();
  const locate = (file: string): string => {
    if (locations.has(file)) return locations.get(file)!;
    let isAffected = file === target;
    const relocate = (_: string, start: string, specifier: string): string => {
      const imported = specifier[0] === "#"
        ? createRequire(file).resolve(specifier)
        : resolve(dirname(file), specifier);
      const location = specifier[0] === "#" || file === target ? imported : locate(imported);
      isAffected ||= location !== imported;
      return `${start}"${toFileUrl(location).href}"`;
    };
    const text = readText(file) ?? "";
    locations.set(file, file);
    const copied = (file === target ? text.replace(from, () => to) : text).replace(IMPORT, relocate);
    if (isAffected) {
      locations.set(file, join(folder, `${file.replace(/\W/g, "_").slice(-100)}.mts`));
      replaceFile(locations.get(file)!, copied);
    }
    return locations.get(file)!;
  };
  assert.ok(locate(source) !== source, `${source} does not import ${target}`);
  return await import(toFileUrl(locate(source)).href);
}
