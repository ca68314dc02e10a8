/** Applies the edits that mend mechanical findings. A file keeps its line ends, its byte order mark and its mode. */
import { rewrite, usersText } from "#kit/formats/json_edit.ts";
import { messageOf } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import type { Edit } from "../audit/candidates.ts";
import type { Repo } from "../languages/repo.ts";
import type { Found } from "./all_audits.ts";

/** The offset in a file as it is saved, for one in its text with plain line ends. */
function savedOffset(saved: string, offset: number): number {
  let at = +(saved[0] === "\ufeff");
  for (let left = offset; left > 0; left--) at += saved.startsWith("\r\n", at) ? 2 : 1;
  return at;
}

export function edited(saved: string, edits: Edit[]): string {
  const distinct = [...new Map(edits.map((edit) => [JSON.stringify(edit), edit])).values()].sort((a, b) =>
    b.start - a.start
  );
  return distinct.reduce(
    (text, edit) =>
      text.slice(0, savedOffset(saved, edit.start)) + edit.text + text.slice(savedOffset(saved, edit.end)),
    saved,
  );
}

/** Returns those that it has mended. */
export function applyFixes(repo: Repo, found: Found[], warn: (text: string) => void): Found[] {
  const fixable = found.filter(({ candidate }) => candidate.fix);
  return [...new Set(fixable.map(({ candidate }) => candidate.file))].flatMap((file) => {
    const own = fixable.filter(({ candidate }) => candidate.file === file);
    try {
      const saved = usersText(join(repo.root, file));
      if (saved.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n") !== repo.text(file)) {
        throw new Error("it has changed since it was read");
      }
      rewrite(join(repo.root, file), edited(saved, own.flatMap(({ candidate }) => candidate.fix!)));
      return own;
    } catch (error) {
      return warn(`${file} is left as it is: ${messageOf(error)}`), [];
    }
  });
}
