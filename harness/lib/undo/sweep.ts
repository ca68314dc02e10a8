/** Keeps the copies within their age and size, and deletes those that the settings now leave out. */
import { entriesOf, removeFile, statOf } from "#kit/fs/files.ts";
import type { Call } from "#kit/hook.ts";
import { namesIn, pathIn, treeName } from "./folder.ts";
import { inventories } from "./inventory.ts";
import { type LossRecord, lossRecords, saveRecord } from "./records.ts";
import { limitsOf } from "./settings.ts";
import { exclusionOf } from "./survey.ts";

const DAY_MS = 86_400_000;
const MAX_RECORDS = 500;

/** The caller holds the lock. When room is short, mere changes go first, and then the oldest losses. */
export function sweepCopies(call: Call): void {
  const repository = call.project.repository!;
  const { days, bytes, keepsSecrets, exclude } = limitsOf(call);
  const oldest = Date.now() - days * DAY_MS;
  const isOld = (path: string): boolean => (statOf(path, false)?.mtimeMs ?? Infinity) < oldest;
  const sizes = new Map(
    namesIn(repository, "blobs").map((
      name,
    ) => [name, statOf(pathIn(repository, "blobs", name))?.size ?? 0]),
  );
  const wanted = new Set<string>();
  let used = 0;
  const hashesOf = (
    files: { hash?: string }[],
  ): string[] => [...new Set(files.flatMap(({ hash }) => hash && !wanted.has(hash) ? hash : []))];
  const sizeOf = (hashes: string[]): number => hashes.reduce((sum, hash) => sum + (sizes.get(hash) ?? 0), 0);
  const want = (hashes: string[]): void => {
    used += sizeOf(hashes);
    for (const hash of hashes) wanted.add(hash);
  };
  for (const { top, at, files } of inventories(repository)) {
    const excluded = exclusionOf(top, call);
    if (at >= oldest) want(hashesOf(files.filter(({ path }) => !excluded(path))));
    else for (const ending of ["json", "list"]) removeFile(pathIn(repository, "trees", `${treeName(top)}.${ending}`));
  }
  const { records, damaged } = lossRecords(repository);
  const byWorth = (a: LossRecord, b: LossRecord): number => +(a.kind === "change") - +(b.kind === "change");
  for (const [index, record] of records.sort(byWorth).entries()) {
    if (!keepsSecrets || exclude.length) {
      const excluded = exclusionOf(record.top, call);
      const dropped = record.files.filter(({ path, hash }) => hash && excluded(path));
      for (const file of dropped) Object.assign(file, { hash: undefined, unkept: excluded(file.path) });
      if (dropped.length) saveRecord(repository, record);
    }
    const hashes = hashesOf(record.files);
    // A loss may be noticed long after it happened, so its record's age counts.
    const path = pathIn(repository, "losses", `${record.id}.json`);
    if (isOld(path) || index >= MAX_RECORDS || used + sizeOf(hashes) > bytes) removeFile(path);
    else want(hashes);
  }
  // A damaged record's copies are spared for as long as there is room, as they can still be found by hand.
  const spares = damaged.length > 0 && keepsSecrets && sizeOf([...sizes.keys()]) <= bytes;
  for (const hash of sizes.keys()) {
    if (!wanted.has(hash) && !spares) removeFile(pathIn(repository, "blobs", hash));
  }
  const markers = (["untold", "due"] as const).flatMap((part) =>
    namesIn(repository, part).map((name) => pathIn(repository, part, name))
  );
  for (const path of [...damaged, ...markers].filter(isOld)) removeFile(path);
  // What a killed holder has left half-written.
  for (const part of ["blobs", "trees", "losses"] as const) {
    for (const { name } of entriesOf(pathIn(repository, part))) {
      if (name[0] === ".") removeFile(pathIn(repository, part, name));
    }
  }
}
