/** Whether a path lies in a throwaway copy, where a mutation tool may rewrite the source. */
import { isKnown } from "#kit/activity.ts";
import { peek, statOf } from "#kit/fs/files.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { join, resolve } from "#kit/util/path.ts";

export const COPY_MARKER = ".zeugnis-mutation-copy.json";
const COPY = /^(.*)\/(analysis\/zeugnis\/mutation\/([^/]+)\/(?:shards|remeasure|proofs)\/([^/]+))(\/.*)?$/;

/** The marked copy that holds the absolute `path`. An unknown path, or one with a link below the project, is in none. */
export function markedCopyOf(path: string): string | undefined {
  const [, root, copy, runId, name, rest = ""] = isKnown(path) && COPY.exec(resolve(path)) || [];
  if (!copy || realPath(resolve(path)) !== join(realPath(root || "/"), copy) + rest) return undefined;
  const marker = `${root}/${copy}/${COPY_MARKER}`;
  try {
    const mark = statOf(marker, false)?.isFile() ? JSON.parse(peek(marker) ?? "") : undefined;
    return mark?.runId === runId && mark.name === name ? `${root}/${copy}` : undefined;
  } catch {
    return undefined;
  }
}
