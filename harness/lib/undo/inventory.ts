/** What was uncommitted in a work tree at the last look. */
import { type Infer, validate, z } from "#kit/formats/schema.ts";
import { readText } from "#kit/fs/files.ts";
import type { Repository } from "#kit/git/repository.ts";
import { once } from "#kit/util/lazy.ts";
import { isLinkMode } from "./blobs.ts";
import { namesIn, pathIn, treeName, writeIn } from "./folder.ts";

/** A shell checks these after each program, so they are few. A loss among the others is found a moment later. */
const SAMPLE_SIZE = 40;

const inventorySchema = once(() =>
  z.object({
    v: z.literal(1),
    top: z.string(),
    at: z.number(),
    /** The length of HEAD's reflog, and the newest stash. */
    log: z.number(),
    stash: z.optional(z.string()),
    files: z.array(z.object({
      path: z.string(),
      state: z.enum(["changed", "untracked", "ignored"]),
      mode: z.number(),
      size: z.number(),
      /** While this stays the same, the file is not read again. */
      stamp: z.string(),
      /** The copy's name, or why there is none. */
      hash: z.optional(z.string()),
      unkept: z.optional(z.string()),
    })),
    /** The modes of the folders above them. */
    folders: z.record(z.string(), z.number()),
    /** Tracked files that were already deleted. */
    deleted: z.array(z.string()),
  })
);

export type Inventory = Infer<ReturnType<typeof inventorySchema>>;
export type KeptFile = Inventory["files"][number];

function read(repository: Repository, name: string): Inventory | undefined {
  try {
    return validate(inventorySchema(), JSON.parse(readText(pathIn(repository, "trees", name)) ?? ""));
  } catch {
    // The next look makes a new one.
    return undefined;
  }
}

export const inventoryOf = (repository: Repository, top: string): Inventory | undefined =>
  read(repository, `${treeName(top)}.json`);

export const inventories = (repository: Repository): Inventory[] =>
  namesIn(repository, "trees").filter((name) => name.endsWith(".json")).flatMap((name) => read(repository, name) ?? []);

export function saveInventory(repository: Repository, inventory: Inventory): void {
  const { top, files } = inventory;
  const plain = files.filter(({ hash, size, mode, path }) =>
    hash && size > 0 && !isLinkMode(mode) && !(top + path).includes("\n")
  );
  const sample = plain.filter((_, at) => at % Math.ceil(plain.length / SAMPLE_SIZE) === 0);
  writeIn(repository, "trees", `${treeName(top)}.json`, JSON.stringify(inventory));
  writeIn(repository, "trees", `${treeName(top)}.list`, sample.map(({ path }) => `${top}/${path}\n`).join(""));
}
