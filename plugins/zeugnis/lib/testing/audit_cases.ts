/** For selftests: runs an audit on a few files. */
import assert from "node:assert/strict";
import { invoke, type Script } from "#kit/cli/command.ts";
import { replaceFile } from "#kit/fs/files.ts";
import { scratchFolder } from "#kit/testing/scratch.ts";
import type { Cases } from "#kit/testing/selftest.ts";
import { join } from "#kit/util/path.ts";
import type { Summary } from "../findings/summary.ts";

export async function audited(script: Script, files: Record<string, string>, ...args: string[]): Promise<Summary> {
  const cwd = scratchFolder();
  for (const [path, text] of Object.entries(files)) replaceFile(join(cwd, path), text);
  let out = "";
  await invoke("audit", script, ["--json", ...args], {
    cwd,
    env: {},
    out: (text) => out += text,
    err: (text) => out += text,
  });
  assert.equal(out[0], "{", out);
  return JSON.parse(out);
}

/**
 * A case for each row: a file's text, and the categories that must be confirmed in it and no others. All rows are
 * audited in one run, each in the file that `pathOf` names.
 */
export function auditTable(
  script: Script,
  pathOf: (index: number) => string,
  rows: [text: string, ...categories: string[]][],
): Cases {
  let run: Promise<Summary> | undefined;
  return Object.fromEntries(rows.map(([text, ...categories], index) => [`${pathOf(index)}: ${text}`, async () => {
    const { findings, unchecked } =
      await (run ??= audited(script, Object.fromEntries(rows.map(([each], at) => [pathOf(at), `${each}\n`]))));
    const found = findings.filter(({ evidence }) => evidence.startsWith(`${pathOf(index)}:`));
    assert.deepEqual(
      found.map(({ category, verification }) => verification === "confirmed" ? category : `${category}?`).sort(),
      categories.sort(),
    );
    assert.deepEqual(unchecked.filter(({ file }) => file === pathOf(index)), []);
  }]));
}
