/** Keeps each file's results between runs, in git's own folder. A result holds only while all that it was made from is the same. */
import process from "node:process";
import { filesBelow, peek, replaceFile, statOf } from "#kit/fs/files.ts";
import { findRepository } from "#kit/git/repository.ts";
import { unitFolder } from "#kit/process/entry_point.ts";
import { sha256 } from "#kit/util/hash.ts";
import { join } from "#kit/util/path.ts";
import type { KeptResult } from "../languages/repo.ts";

const MAX_BYTES = 2 ** 28;

export interface Cache {
  /** For the work tree, and for the base that it is compared with. */
  now: Map<string, KeptResult>;
  then: Map<string, KeptResult>;
  save(files: string[]): void;
}

/** Other code, or another Node with other built-ins, may find other things. */
function codeStamp(): string {
  const unit = unitFolder(import.meta);
  const files = ["lib", "scripts"].flatMap((name) =>
    filesBelow(join(unit, name)).map((file) => join(unit, name, file))
  );
  return sha256(
    [process.version, ...files.map((file) => statOf(file)).map((stat) => `${stat?.size} ${stat?.mtimeMs}`)].join(),
  );
}

function stored(file: string | undefined, code: string): Record<"now" | "then", [string, KeptResult][]> {
  try {
    const value = JSON.parse(file && peek(file, MAX_BYTES) || "{}");
    if (value.version === 1 && value.code === code) return value;
  } catch {
    // A damaged cache is made anew.
  }
  return { now: [], then: [] };
}

export function openCache(root: string, isUsed: boolean): Cache {
  const folder = isUsed ? findRepository(root)?.gitDir : undefined;
  const [file, code] = [folder && join(folder, "zeugnis-cache", `${sha256(root).slice(0, 12)}.json`), codeStamp()];
  const before = stored(file, code);
  const [now, then] = [new Map(before.now), new Map(before.then)];
  return {
    now,
    then,
    save(files): void {
      const [present, known] = [new Set(files), new Set([...before.now, ...before.then].map(([, result]) => result))];
      const isLive = ([key]: [string, KeptResult]): boolean =>
        present.has(key.split("\0")[1]) || /node_modules\/|site-packages\//.test(key);
      const kept = {
        now: [...now].filter(isLive),
        then: [...then].filter((entry) => isLive(entry) && entry[1] !== now.get(entry[0])),
      };
      try {
        if (file && [...kept.now, ...kept.then].some(([, result]) => !known.has(result))) {
          replaceFile(file, JSON.stringify({ version: 1, code, ...kept }));
        }
      } catch {
        // Where git's folder cannot be written, the next run is only slower.
      }
    },
  };
}
