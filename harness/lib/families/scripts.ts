/** The text that a database client is given: in arguments, on its input, and in files. */
import { isKnown } from "#kit/activity.ts";
import { peek, statOf } from "#kit/fs/files.ts";
import { resolve } from "#kit/util/path.ts";
import type { Use } from "../packs/family.ts";
import { isOnThisMachine, isRun, type PlacedRun } from "../packs/runs.ts";

export const MAX_SCRIPT_MB = 4;
const INCLUDES = /^\s*(?:\\ir?|\\\.|\.read|source)\s+["']?([^\s;"']+)/gim;

export interface Scripts {
  texts: string[];
  /** A file that is too large to read. */
  unread?: string;
}

export function scriptsOf(use: Use, inline: string[], files: string[]): Scripts {
  const { run, runs, call } = use;
  const scripts: Scripts = { texts: [...inline, run.stdin ?? ""] };
  const add = (path: string, { run: { cwd } } = use as PlacedRun): void => {
    if (!isKnown(path) || (path[0] !== "/" && !isKnown(cwd))) return;
    const file = resolve(cwd, path);
    const written = call.shell.accesses.findLast((each) =>
      each.kind === "write" && each.path === file && !each.metadata
    );
    const text = written?.replaces ? written.content : peek(file, MAX_SCRIPT_MB * 2 ** 20);
    if (text !== undefined) scripts.texts.push(text);
    else if (!written && statOf(file)?.isFile()) scripts.unread = file;
  };
  const included = scripts.texts.flatMap((text) => [...text.matchAll(INCLUDES)].map(([, path]) => path));
  if (isOnThisMachine(use)) { for (const path of [...files, ...included]) add(path); }
  for (const source of [...run.fedBy ?? [], ...run.builtFrom ?? []]) {
    if ("file" in source) add(source.file);
    const feeder = isRun(source) && source.program === "cat" && runs.find((each) => each.run === source);
    if (feeder && isOnThisMachine(feeder)) { for (const path of source.args) add(path, feeder); }
  }
  return scripts;
}
