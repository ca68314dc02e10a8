/** The records of what was lost, one file each. */
import { type Infer, validate, z } from "#kit/formats/schema.ts";
import { exists, readText } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import type { Repository } from "#kit/git/repository.ts";
import { once } from "#kit/util/lazy.ts";
import { join } from "#kit/util/path.ts";
import { namesIn, pathIn, writeIn } from "./folder.ts";

export const ID_LENGTH = 8;

const isPlainPath = (path: string): boolean => path.split("/").every((name) => !/^(?:\.{0,2}|\.git)$/i.test(name));

const lossSchema = once(() => {
  const path = z.string().check(z.refine(isPlainPath, { error: "expected a path inside the work tree" }));
  const hash = z.optional(
    z.string().check(z.refine((text) => /^[0-9a-f]{40,64}$/.test(text), { error: "expected a hash" })),
  );
  return z.object({
    v: z.literal(1),
    id: z.string(),
    at: z.number(),
    /** The work tree. */
    top: z.string(),
    /** `loss`: work is gone. `change`: it was only edited. `undo`: what `undo` itself has replaced. */
    kind: z.enum(["loss", "change", "undo"]),
    /** The command, with secrets masked. Absent when it happened between calls. */
    by: z.optional(z.string()),
    session: z.optional(z.string()),
    files: z.array(z.object({
      path,
      how: z.enum(["deleted", "reverted", "overwritten", "changed"]),
      mode: z.number(),
      /** The copy's name; or the object, for a file that git has; or why there is neither. */
      hash,
      object: hash,
      unkept: z.optional(z.string()),
    })),
    /** The modes of the folders that have gone with them. */
    folders: z.optional(z.record(path, z.number())),
  });
});

export type LossRecord = Infer<ReturnType<typeof lossSchema>>;
export type LostFile = LossRecord["files"][number];

export const saveRecord = (repository: Repository, record: LossRecord): void =>
  writeIn(repository, "losses", `${record.id}.json`, JSON.stringify(validate(lossSchema(), record)));

/** Undefined when it is absent or damaged. */
export function readRecord(repository: Repository, id: string): LossRecord | undefined {
  try {
    const record = validate(lossSchema(), JSON.parse(readText(pathIn(repository, "losses", `${id}.json`)) ?? ""));
    return record.id === id ? record : undefined;
  } catch {
    return undefined;
  }
}

/** The newest first. `damaged` are the files that cannot be read. */
export function lossRecords(repository: Repository): { records: LossRecord[]; damaged: string[] } {
  const [records, damaged]: [LossRecord[], string[]] = [[], []];
  for (const name of namesIn(repository, "losses")) {
    const record = readRecord(repository, name.replace(/\.json$/, ""));
    if (record) records.push(record);
    else if (exists(pathIn(repository, "losses", name))) damaged.push(pathIn(repository, "losses", name));
  }
  return { records: records.sort((a, b) => b.at - a.at), damaged };
}

/** The newest loss or, where there is none, the newest change. Another work tree's counts only once that is gone. */
export function lastLoss(records: LossRecord[], top: string): LossRecord | undefined {
  const own = records.filter((record) => record.top === top || !exists(`${record.top}/.git`));
  return own.find(({ kind }) => kind === "loss") ?? own.find(({ kind }) => kind === "change");
}

/** The record's files at or below these absolute paths; without any, all of them. */
export function filesAmong({ top, files }: LossRecord, paths: string[]): LostFile[] {
  return files.filter(({ path }) => paths.length === 0 || paths.some((each) => isInside(join(top, path), each)));
}
