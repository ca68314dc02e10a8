/** What the work tree has changed since a base, and how the project looked there. */
import { git, gitBytes } from "#kit/git/process.ts";
import { Refusal } from "#kit/util/errors.ts";
import { printable } from "#kit/util/quote.ts";

export interface Change {
  /** The commit where the branch left the base. Undefined before the first commit. */
  start?: string;
  files: Set<string>;
  /** The present name of each file that has moved. */
  moved: Map<string, string>;
}

const listed = (text: string | undefined): string[] => text?.split("\0").filter(Boolean) ?? [];

/** Without a base, the uncommitted changes. */
export function changeSince(root: string, base: string | undefined): Change {
  const untracked = git(root, ["ls-files", "-z", "--others", "--exclude-standard"]);
  if (untracked === undefined) throw new Refusal(`${root} is not in a git repository, so it has no change to audit`);
  const start = git(root, ["merge-base", "--end-of-options", base ?? "HEAD", "HEAD"])?.trim();
  if (base !== undefined && !start) {
    const why = !git(root, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${base}^{commit}`])
      ? ": this clone has no such branch or commit."
      : git(root, ["rev-parse", "--is-shallow-repository"])?.trim() === "true"
      ? ". This clone is shallow, so fetch the history first."
      : ".";
    throw new Refusal(`git finds no common commit of HEAD and ${printable(base)}${why}`);
  }
  const [files, moved] = [new Set(listed(untracked)), new Map<string, string>()];
  if (!start) return { files: new Set([...files, ...listed(git(root, ["ls-files", "-z"]))]), moved };
  const diff = git(root, ["diff", "-z", "--name-status", "--find-renames", "--relative", start, "--"]);
  if (diff === undefined) throw new Refusal(`git could not compare the work tree with ${start}`);
  for (const words = listed(diff); words.length;) {
    const [status, file] = words.splice(0, 2);
    files.add(file);
    if (status[0] === "R") files.add(moved.set(file, words.shift()!).get(file)!);
  }
  return { start, files, moved };
}

/** The text of each of these files at the start; undefined for one that was not there. */
export function textsAtStart(
  root: string,
  { start }: Change,
  files: Iterable<string>,
): Map<string, string | undefined> {
  const asked = [...files].filter((file) => !file.includes("\n"));
  const output = start && asked.length
    ? gitBytes(root, ["cat-file", "--batch"], asked.map((file) => `${start}:./${file}\n`).join(""))
    : undefined;
  if (start && asked.length && !output) throw new Refusal(`git could not read the changed files at ${start}`);
  let at = 0;
  return new Map(asked.map((file) => {
    if (!output) return [file, undefined];
    const end = output.indexOf("\n", at);
    const [, type, size] = /^\w+ (\w+) (\d+)$/.exec(output.toString("utf8", at, end)) ?? [];
    at = end + 1 + (size ? +size + 1 : 0);
    return [file, type === "blob" ? output.toString("utf8", end + 1, at - 1).replace(/^\ufeff/, "") : undefined];
  }));
}
