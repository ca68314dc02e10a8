/**
 * Small JSON records under `state/`, one a file, each checked against its schema and swept when old.
 *
 * ```ts
 * const grants = recordKind("grants", () => z.object({ v: z.literal(1) }), { days: 1 });
 * grants.create(project, "1a2b", { v: 1 }); // true
 * ```
 */
import { rmSync } from "node:fs";
import { type Schema, validate } from "../formats/schema.ts";
import { createExclusive, entriesOf, exists, readText, removeFile, replaceFile, statOf } from "../fs/files.ts";
import { messageOf } from "../util/errors.ts";
import { once } from "../util/lazy.ts";
import { join } from "../util/path.ts";
import { openState, type Project } from "./project.ts";

/** How long the entries of one folder of records are kept, and how many of them. */
export interface Retention {
  folder: string;
  days: number;
  count: number;
}

type Limits = { days: number; count?: number };

export interface RecordKind<T> extends Retention {
  /** Undefined when absent. A record that is there and unreadable throws. */
  read(project: Project, id: string): T | undefined;
  /** By the file system's clock, in milliseconds; 0 when absent. */
  writtenAt(project: Project, id: string): number;
  ids(project: Project): string[];
  /** False when the record exists already. */
  create(project: Project, id: string, value: T): boolean;
  replace(project: Project, id: string, value: T): void;
  remove(project: Project, id: string): void;
}

const DAY_MS = 86_400_000;
const USUAL_COUNT = 1000;
const MAX_ID_LENGTH = 200;
const MAX_REMOVALS_A_SWEEP = 500;

/** An id as it stands in a file name. */
export const recordName = (id: string): string => id.replace(/[^\w.-]/g, "_").slice(0, MAX_ID_LENGTH);

/** For a folder whose entries are not single JSON records. */
export function retention(folder: string, { days, count = USUAL_COUNT }: Limits): Retention {
  return { folder, days, count };
}

export function recordKind<T>(folder: string, makeSchema: () => Schema<T>, limits: Limits): RecordKind<T> {
  const schema = once(makeSchema);
  const name = (id: string): string => `${recordName(id)}.json`;
  const place = (project: Project, id: string): string => join(project.state, folder, name(id));
  const text = (value: T): string => `${JSON.stringify(validate(schema(), value))}\n`;
  return {
    folder,
    days: limits.days,
    count: limits.count ?? USUAL_COUNT,
    read(project, id): T | undefined {
      const stored = readText(place(project, id));
      try {
        return stored === undefined ? undefined : validate(schema(), JSON.parse(stored));
      } catch (error) {
        throw new Error(`${place(project, id)} is damaged (${messageOf(error)}); a human can delete it`);
      }
    },
    writtenAt: (project, id) => statOf(place(project, id))?.mtimeMs ?? 0,
    ids(project): string[] {
      const where = join(project.state, folder);
      const names = exists(where) ? entriesOf(where).map((entry) => entry.name) : [];
      return names.filter((file) => file.endsWith(".json")).map((file) => file.slice(0, -".json".length)).sort();
    },
    create: (project, id, value) => createExclusive(join(openState(project, folder), name(id)), text(value)),
    replace: (project, id, value) => replaceFile(join(openState(project, folder), name(id)), text(value)),
    remove: (project, id) => removeFile(place(project, id)),
  };
}

/** Removes a folder's entries that are too old or too many, oldest first and a bounded number at a time. */
export function sweep({ state }: Pick<Project, "state">, { folder, days, count }: Retention): void {
  const newestFirst = entriesOf(join(state, folder)).map(({ name }) => join(state, folder, name))
    .map((path) => ({ path, age: Date.now() - (statOf(path, false)?.mtimeMs ?? 0) })).sort((a, b) => a.age - b.age);
  const due = newestFirst.filter(({ age }, index) => age > days * DAY_MS || index >= count);
  for (const { path } of due.slice(-MAX_REMOVALS_A_SWEEP)) rmSync(path, { recursive: true, force: true });
}
