/** The changes between two git trees. Texts are read when they are first asked for, many with one process. */
import type { Buffer } from "node:buffer";
import { treeDifferences } from "#kit/evidence/snapshots.ts";
import { decode } from "#kit/fs/files.ts";
import { git, type GitEnv } from "#kit/git/process.ts";
import { Refusal } from "#kit/util/errors.ts";
import { once } from "#kit/util/lazy.ts";
import { dirname, join } from "#kit/util/path.ts";
import { contentsOf, lookUp } from "../push/git_objects.ts";
import { type FileChange, MAX_FILE_BYTES, type Texts } from "./file_change.ts";

const FILES_A_BATCH = 200;

/** With LF line ends. A binary file has no text. */
function textIn(bytes: Buffer): string {
  const text = decode(bytes);
  return text.includes("\0") ? "" : text.replaceAll("\r\n", "\n");
}

/** A file that is too large is left out. */
function textsOf(top: string, ids: string[], env?: GitEnv): Map<string, string> {
  const found = lookUp(top, ids, env);
  const blobs = found.flatMap((object) => object?.type === "blob" && object.size <= MAX_FILE_BYTES ? [object] : []);
  const submodules = ids.filter((_, at) => found[at]?.type !== "blob").map((id) => [id, ""] as const);
  return new Map([
    ["", ""],
    ...submodules,
    ...[...contentsOf(top, blobs, env)].map(([{ id }, bytes]) => [id, textIn(bytes)] as const),
  ]);
}

function foldersIn(top: string, tree: string): () => Set<string> {
  return once(() => new Set([".", ...git(top, ["ls-tree", "-r", "-d", "-z", "--name-only", tree])?.split("\0") ?? []]));
}

/** A moved file is deleted in one place and new in another, and its text counts as carried along. */
export function treeChanges(top: string, from: string, to: string, env?: GitEnv): FileChange[] {
  const differences = treeDifferences(top, from, to, { env, findsMoves: true })
    ?.filter(({ before, after, from }) => before !== after || from);
  if (!differences) throw new Refusal(`git cannot compare two states of ${top}`);
  const folders = foldersIn(top, from);
  let batch = { start: -1, texts: new Map<string, string>() };
  const textsAt = (index: number): Texts | undefined => {
    const start = index - index % FILES_A_BATCH;
    if (batch.start !== start) {
      const ids = differences.slice(start, start + FILES_A_BATCH).flatMap(({ before, after }) => [before, after]);
      batch = { start, texts: textsOf(top, ids.filter(Boolean), env) };
    }
    const [before, after] = [batch.texts.get(differences[index].before), batch.texts.get(differences[index].after)];
    return before === undefined || after === undefined ? undefined : { before, after };
  };
  return differences.flatMap(({ name, before, after, from }, index): FileChange[] => [
    {
      path: join(top, name),
      status: !after ? "deleted" : before && !from ? "existing" : "new",
      isInNewFolder: () => !folders().has(dirname(name)),
      texts: () => textsAt(index),
    },
    ...from
      ? [{
        path: join(top, from),
        status: "deleted" as const,
        isInNewFolder: () => false,
        texts: () => ({ before: "", after: "" }),
      }]
      : [],
  ]);
}
