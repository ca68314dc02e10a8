/** The domains under `<workpad>/adepts/`. One that cannot be read never hides another. */
import { entriesOf, isFolder, readText } from "#kit/fs/files.ts";
import { messageOf } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { type Index, parseIndex } from "./index_file.ts";
import { MAX_NOTE_BYTES } from "./workpad.ts";

const HOUR = /^\d{4}-\d\d-\d\d-\d\d/;

export interface Domain extends Index {
  name: string;
  folder: string;
  /** Why its index could not be read. */
  problem?: string;
  lines: number;
}

export function domainNames(workpad: string): string[] {
  const adepts = join(workpad, "adepts");
  return entriesOf(adepts).filter((entry) =>
    entry.name[0] !== "." && (entry.isDirectory() || isFolder(join(adepts, entry.name)))
  ).map(({ name }) => name).sort();
}

export function readDomain(workpad: string, name: string): Domain {
  const folder = join(workpad, "adepts", name);
  try {
    const text = readText(join(folder, "CLAUDE.md"), MAX_NOTE_BYTES);
    const problem = text === undefined ? "CLAUDE.md is missing" : undefined;
    return { name, folder, ...parseIndex(text ?? ""), problem, lines: text?.trimEnd().split(/\r\n?|\n/).length ?? 0 };
  } catch (error) {
    return { name, folder, ...parseIndex(""), problem: messageOf(error).replace(`${folder}/`, ""), lines: 0 };
  }
}

export const readDomains = (workpad: string): Domain[] => domainNames(workpad).map((name) => readDomain(workpad, name));

/** Entries in `folder` that are named by their hour. */
export const entriesIn = (folder: string): string[] =>
  entriesOf(folder).filter((entry) => HOUR.test(entry.name) && !entry.isDirectory()).map(({ name }) => name);

/** The distinct hours of a domain's journal, with legacy files at its root, oldest first. */
export function sessionsOf({ folder }: Domain): string[] {
  return [...new Set([...entriesIn(folder), ...entriesIn(join(folder, "journal"))].map((name) => HOUR.exec(name)![0]))]
    .sort();
}
