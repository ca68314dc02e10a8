/** The uncommitted work that a handoff has seen, so that committing it later is no drift. */
import { peek, statOf } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import { join, relative } from "#kit/util/path.ts";
import type { Domain } from "./domains.ts";

const MAX_FILES = 1000;
const HASH_LENGTH = 12;

/** For each path, the start of its blob's hash: zeros where the file is gone, as git has it. */
export type Seen = Record<string, string>;

/** Notes about the code are not the code. Where the workpad is the project itself, only `adepts/` is notes. */
export function isNote(root: string, { folder }: Domain, file: string): boolean {
  return file.startsWith(`${relative(root, join(folder, "../..")) || "adepts"}/`);
}

export function uncommitted(root: string, domain: Domain): Seen {
  const listed = (...args: string[]): string[] => git(root, [...args, "-z", "--", ...domain.covers])?.split("\0") ?? [];
  const files = domain.covers.length
    ? [
      ...listed("diff", "--name-only", "--relative", "--no-renames", "HEAD"),
      ...listed("ls-files", "-o", "--exclude-standard"),
    ]
      .filter((file) => file && !isNote(root, domain, file)).slice(0, MAX_FILES)
    : [];
  const present = files.filter((file) => statOf(join(root, file), false)?.isFile());
  const hashes = present.length ? git(root, ["hash-object", "--", ...present])?.split("\n") : [];
  return Object.fromEntries([
    ...files.filter((file) => !statOf(join(root, file), false)).map((file) => [file, "0".repeat(HASH_LENGTH)]),
    ...hashes ? present.map((file, at) => [file, hashes[at].slice(0, HASH_LENGTH)]) : [],
  ]);
}

export function seenBy({ folder }: Domain): Seen {
  const head = (peek(join(folder, "handoff.md")) ?? "").split(/^---\s*$/m)[1] ?? "";
  const entries = [...head.matchAll(/^\s+("(?:[^"\\]|\\["\\bfnrt]|\\u[\da-f]{4})*"): "([\da-f]{12})"/gm)];
  return Object.fromEntries(entries.map(([, file, hash]) => [JSON.parse(file.replaceAll("\t", "\\t")), hash]));
}

export const seenLines = (seen: Seen): string =>
  Object.entries(seen).map(([file, hash], at) => `${at ? "" : "seen:\n"}  ${JSON.stringify(file)}: "${hash}"\n`).join(
    "",
  );
