/** The hash that binds evidence to what it is about: every file of a git tree, the evidence itself left out. */
import { Buffer } from "node:buffer";
import { git, gitBytes, type GitEnv } from "#kit/git/process.ts";
import { workTreeId } from "#kit/git/temp_tree.ts";
import { Refusal } from "#kit/util/errors.ts";
import { sha256 } from "#kit/util/hash.ts";
import { printable } from "#kit/util/quote.ts";
import { ARTIFACT } from "./artifact_files.ts";

const MAX_NAMED = 4;

export interface Content {
  /** The work tree whose repository holds it. */
  top: string;
  tree: string;
  label: string;
  /** The revision that has this content, or that it would be committed on top of. */
  commit?: string;
  env?: GitEnv;
}

export const isEvidence = (path: string): boolean =>
  ARTIFACT.test(/(?:^|\/)plans\/((?:[^/]+\/){2}[^/]+)$/.exec(path)?.[1] ?? "");

const listings = new Map<string, Map<string, string>>();

/** Mode and object of each path. Paths are kept as bytes, so that no two become one. */
function listing({ top, tree, env, label }: Content): Map<string, string> {
  if (!listings.has(tree)) {
    const lines = gitBytes(top, ["ls-tree", "-r", "-z", "--full-tree", tree], undefined, env)?.toString("latin1");
    if (lines === undefined) throw new Refusal(`git cannot list ${label}`);
    const entries = lines.split("\0").filter(Boolean).map((line) => line.split(/\t(.*)/s));
    listings.set(
      tree,
      new Map(entries.filter(([, path]) => !isEvidence(path)).map(([object, path]) => [path, object])),
    );
  }
  return listings.get(tree)!;
}

const textOf = (path: string): string => Buffer.from(path, "latin1").toString();

/** `covers` narrows it to some paths, which are from the work tree's top. */
export function hashOf(content: Content, covers?: (path: string) => boolean): string {
  const entries = [...listing(content)].filter(([path]) => covers?.(textOf(path)) ?? true);
  return sha256(entries.map(([path, object]) => `${object}\t${path}\0`).join(""));
}

/** The mode of each path, as git writes it. */
export function modesIn(content: Content): Map<string, string> {
  return new Map([...listing(content)].map(([path, object]) => [textOf(path), object.slice(0, 6)]));
}

/** Tracked files as they are now, and untracked ones that git does not ignore. */
export function workTreeContent(top: string): Content {
  return { top, label: "the work tree", commit: "HEAD", ...workTreeId(top) };
}

/** Undefined when there is no such revision, or it has no files, like a tag on a blob. */
export function contentAt(top: string, revision: string, label = revision): Content | undefined {
  const tree = git(top, ["rev-parse", "-q", "--verify", "--end-of-options", `${revision}^{tree}`])?.trim();
  return tree ? { top, tree, label, commit: revision } : undefined;
}

/** The paths that `to` changes or drops, and those that it adds. */
export function differences(from: Content, to: Content): { changed: string[]; added: string[] } {
  const [before, after] = [listing(from), listing(to)];
  return {
    changed: [...before.keys()].filter((path) => after.get(path) !== before.get(path)).map(textOf),
    added: [...after.keys()].filter((path) => !before.has(path)).map(textOf),
  };
}

/** The evidence files that differ between the two, from the work tree's top. */
export function evidenceChanged(from: Content, { top, tree, env }: Content): string[] {
  const listed = git(top, ["diff-tree", "-r", "-z", "--name-only", "--no-renames", from.tree, tree], undefined, env);
  return listed?.split("\0").filter(isEvidence) ?? [];
}

export function someOf(paths: string[]): string {
  const rest = paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : "";
  return printable(paths.slice(0, MAX_NAMED).join(", ")) + rest;
}
