/**
 * The state of a guarded file: the hash of its content, or a word for why it has none.
 *
 * ```ts
 * stateOf(join(root, "nothing.txt")); // "absent"
 * ```
 */
import { Buffer } from "node:buffer";
import { isFolder, readBytes, statOf } from "../fs/files.ts";
import { contentHash, quickHash } from "../util/hash.ts";
import { relative } from "../util/path.ts";

export const ABSENT = "absent";
/** The state of something that no edit can put right, such as a cut trace. */
export const LOST = "lost";
const MAX_HASHED_BYTES = 2 ** 26;

export interface Change {
  path: string;
  before: string;
  after: string;
}

/** The state, with the bytes that it was taken from. A folder counts as absent: only the files in it matter. */
export function contentOf(path: string): { state: string; bytes?: Buffer } {
  try {
    const bytes = readBytes(path, MAX_HASHED_BYTES);
    return { state: bytes ? contentHash(bytes) : statOf(path, false) ? "dangling link" : ABSENT, bytes };
  } catch {
    return { state: isFolder(path) ? ABSENT : `unreadable, ${statOf(path)?.size} bytes` };
  }
}

export const stateOf = (path: string): string => contentOf(path).state;

/** Names a file in the records, and stays the same when the project is moved. */
export const fileKey = (state: string, path: string): string => quickHash(relative(state, path));
