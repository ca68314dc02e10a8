/**
 * The content of a work tree at one moment, as a committed tree and the files that differ from it. It holds no text.
 *
 * ```ts
 * const before = takeSnapshot(root);
 * differingFiles(root, before, takeSnapshot(root)); // []
 * ```
 */
import { type Infer, z } from "../formats/schema.ts";
import { readBytes } from "../fs/files.ts";
import { git, type GitEnv } from "../git/process.ts";
import { workTreeId } from "../git/temp_tree.ts";
import { Refusal } from "../util/errors.ts";
import { sha256 } from "../util/hash.ts";
import { join } from "../util/path.ts";

/** `files` maps a path from the top of the work tree to an id of its content, or to "" where it is absent. */
export const snapshotSchema = () => z.object({ base: z.string(), files: z.record(z.string(), z.string()) });
export type Snapshot = Infer<ReturnType<typeof snapshotSchema>>;

/** Stands for content that is not known, and so equals none. */
export const UNKNOWN_CONTENT = "?";

export interface Difference {
  name: string;
  /** The ids of the two objects; "" where there is none. */
  before: string;
  after: string;
  /** Its earlier name, if it was moved. */
  from?: string;
}

/** Undefined when git lacks one of the trees. */
export function treeDifferences(
  top: string,
  from: string,
  to: string,
  { env, findsMoves }: { env?: GitEnv; findsMoves?: boolean } = {},
): Difference[] | undefined {
  const args = ["diff-tree", "-r", "-z", "--no-abbrev", findsMoves ? "-M" : "--no-renames", from, to, "--"];
  const fields = from === to ? [""] : git(top, args, undefined, env)?.split("\0");
  if (!fields) return undefined;
  const found: Difference[] = [];
  for (let at = 0; at < fields.length - 1;) {
    const [, , before, after, status] = fields[at++].split(" ").map((word) => word.replace(/^0+$/, ""));
    const moved = status[0] === "R" ? { from: fields[at++] } : {};
    found.push({ name: fields[at++], before, after, ...moved });
  }
  return found;
}

/** The tree of a revision; the empty one where there is no such revision, as before the first commit. */
export function treeOf(top: string, revision: string | undefined): string {
  const tree = revision && git(top, ["rev-parse", "-q", "--verify", "--end-of-options", `${revision}^{tree}`]);
  return (tree || git(top, ["hash-object", "-t", "tree", "--stdin"], "") || "").trim();
}

/** For a tree that may exist only in the temporary place that `env` names. */
export function snapshotOf(top: string, { tree, env }: { tree: string; env?: GitEnv }): Snapshot {
  const base = treeOf(top, "HEAD");
  const differences = treeDifferences(top, base, tree, { env });
  if (!differences) throw new Refusal(`git cannot compare the files of ${top} with HEAD`);
  const changed = differences.filter(({ before, after }) => before !== after);
  return { base, files: Object.fromEntries(changed.map(({ name, after }) => [name, after])) };
}

/** The files that git tracks or would. */
export function takeSnapshot(top: string): Snapshot {
  return snapshotOf(top, workTreeId(top));
}

/** Adds files that git does not see: ignored ones, or all where there is no repository. */
export function withFiles(top: string, names: string[], snapshot: Snapshot = { base: "", files: {} }): Snapshot {
  const hashed = names.map((name) => [name, sha256(readBytes(join(top, name)) ?? "")]);
  return { base: snapshot.base, files: { ...snapshot.files, ...Object.fromEntries(hashed) } };
}

/** Undefined when git no longer has what one of them rests on. */
export function differingFiles(top: string, a: Snapshot, b: Snapshot): string[] | undefined {
  const between = treeDifferences(top, a.base, b.base);
  if (!between) return undefined;
  const committed = new Map(between.map((each) => [each.name, each]));
  const [inA, inB] = [new Map(Object.entries(a.files)), new Map(Object.entries(b.files))];
  return [...new Set([...committed.keys(), ...inA.keys(), ...inB.keys()])].filter((name) => {
    const [first, second] = [inA.get(name) ?? committed.get(name)?.before, inB.get(name) ?? committed.get(name)?.after];
    return first !== second || first === UNKNOWN_CONTENT;
  });
}
