/** What git's history says about a verdict's file. */
import { decode } from "#kit/fs/files.ts";
import { committedBytes, git } from "#kit/git/process.ts";
import type { GateInput } from "../gate_input.ts";

export function textAt(root: string, commit: string, path: string): string | undefined {
  const bytes = committedBytes(root, path, commit);
  return bytes && decode(bytes);
}

/** The commits that change any of the paths, oldest first. Paths are relative to `root`. */
export function commitsOn(root: string, revisions: string[], paths: string[]): string[] {
  const args = ["--literal-pathspecs", "rev-list", "--full-history", "--date-order", "--reverse"];
  return git(root, [...args, ...revisions, "--", ...paths])?.split("\n").filter(Boolean) ?? [];
}

/** The first commit that has the file as the gate sees it. Undefined while it is not committed. */
export function firstCommitOf({ root, files, content }: GateInput, path: string): string | undefined {
  const plain = (text?: string): string | undefined => text?.replaceAll("\r\n", "\n");
  const now = plain(files.read(path));
  return commitsOn(root, [content.commit ?? "HEAD"], [path]).find((commit) =>
    plain(textAt(root, commit, path)) === now
  );
}
