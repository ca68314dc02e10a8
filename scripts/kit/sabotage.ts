/**
 * Plants a defect in a temporary copy of a module, so that a selftest can show that its cases notice.
 *
 * ```ts
 * const { hook } = await sabotaged(source, ["call.has(\"-n\")", "false"]);
 * ```
 */
import assert from "node:assert/strict";
import { readText, replaceFile } from "./files.ts";
import { modulePath } from "./main.ts";
import { dirname, join, resolve, toFileUrl } from "./path.ts";
import { scratchFolder } from "./scratch.ts";

/** Imports a copy of `source` with one edit. */
export async function sabotaged(
  source: string,
  [from, to]: [string | RegExp, string],
): Promise<Record<string, unknown>> {
  const text = readText(source)!;
  assert.ok(text.replace(from, "") !== text, "the sabotage finds nothing to edit");
  const kit = dirname(modulePath(import.meta));
  const relocate = (_: string, start: string, path: string): string =>
    `${start}"${
      toFileUrl(path[0] === "#" ? join(kit, path.slice("#kit/".length)) : resolve(dirname(source), path)).href
    }"`;
  const copy = join(scratchFolder(), "sabotaged.mts");
  replaceFile(copy, text.replace(from, () => to).replace(/(from |import\()"([#.][^"]+)"/g, relocate));
  return await import(toFileUrl(copy).href);
}
