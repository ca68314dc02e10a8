/** Finds the files in which a project instructs its agents. */
import { filesBelow, readValidText, statOf } from "#kit/fs/files.ts";
import { isInside, realPath } from "#kit/fs/real_path.ts";
import { git } from "#kit/git/process.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { basename, dirname, join, relative, resolve } from "#kit/util/path.ts";

const MAX_BYTES = 2 ** 20;
const INSTRUCTIONS =
  /(?:^|\/)(?:(?:CLAUDE|AGENTS|GEMINI)\.md|\.(?:cursor|windsurf|cline)rules|\.github\/copilot-instructions\.md)$|(?:^|\/)(?:\.(?:claude|cursor|windsurf|agents)\/rules|\.clinerules|\.github\/instructions)\/.*\.mdc?$/i;
const NOT_SEARCHED = /(?:^|\/)(?:\.git|node_modules|vendor|third_party|_*fixtures?_*|testdata)(?:\/|$)/;

/** Undefined where the project has no such file. */
export function instructionsIn(root: string, name: string): string | undefined {
  try {
    const path = resolve(root, name);
    return isInside(realPath(path), realPath(root)) ? readValidText(path, MAX_BYTES) : undefined;
  } catch (error) {
    throw new Refusal(`${name}: ${messageOf(error)}`);
  }
}

/** From the root, with those that they import by `@path`. A link to another of them is left out. */
export function instructionFiles(root: string): string[] {
  const all = git(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?.split("\0") ??
    filesBelow(root, (name) => NOT_SEARCHED.test(name));
  const isLink = (name: string): number => +!!statOf(join(root, name), false)?.isSymbolicLink();
  const names = all.filter((name) =>
    INSTRUCTIONS.test(name) && !NOT_SEARCHED.test(name) && !isInside(name, LAYOUT.code)
  )
    .sort((a, b) => isLink(a) - isLink(b) || a.split("/").length - b.split("/").length);
  const found = new Map<string, string>();
  for (const name of names) {
    const path = realPath(join(root, name));
    const text = found.has(path) || !statOf(path)?.isFile() ? undefined : instructionsIn(root, name);
    if (text === undefined) continue;
    found.set(path, name);
    const imports = text.replace(/```[^]*?```|`[^`\n]*`/g, "").matchAll(/(?<!\S)@([\w./-]+\.md)\b/g);
    for (const [, target] of imports) names.push(relative(root, resolve(root, dirname(name), target)));
  }
  return [...found.values()];
}

/** The folder that a file's instructions are about; "" for the whole project. */
export const scopeOf = (name: string): string =>
  /^(?:CLAUDE|AGENTS|GEMINI)\.md$/i.test(basename(name)) ? dirname(name).replace(/(?:^|\/)\.(?:\w+)?$/, "") : "";
