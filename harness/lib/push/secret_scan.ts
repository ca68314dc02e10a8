/**
 * Finds the secrets that a push would publish. It reads objects, not diffs, so that no attribute, diff driver or merge
 * hides one.
 *
 * ```ts
 * const found = secretsInCommits(root, ["HEAD"], ["--remotes=origin"]);
 * if (found.length) throw new Refusal(describeSecrets(found));
 * ```
 */
import { Buffer } from "node:buffer";
import { gitBytes } from "#kit/git/process.ts";
import { Refusal } from "#kit/util/errors.ts";
import { excerpt, printable, shellLine } from "#kit/util/quote.ts";
import { findSecrets, type Secret } from "#kit/util/secrets.ts";
import { contentsOf, gitLines, type GitObject, lookUp } from "./git_objects.ts";

export const MAX_COMMITS = 5000;
const MAX_FILE_BYTES = 2 ** 26;
const MAX_TOTAL_BYTES = 2 ** 28;
const MAX_KEY_LENGTH = 16_384;
const MAX_BASES = 8;
const MAX_BRANCHES = 100;
const MAX_LISTED = 8;
const MAX_SHOWN_PATH = 200;

export interface ShippedSecret {
  /** The commit or tag that brings it; "" for a commit that is yet to be made. */
  commit: string;
  /** "" for a message. */
  file: string;
  /** Such as "GitHub token". With `unchecked`, why the content was not read. */
  kind: string;
  /** Not a finding, and not clean either. */
  unchecked?: boolean;
  /** Where the branch `tip` must go back to. With `amend`, that is a root commit which itself holds the secret. */
  rewind?: { tip: string; to: string; amend: boolean };
}

/** Content of a commit that is yet to be made: a blob that git has, or bytes that it has not. */
export type Pending = { file: string } & ({ id: string } | { size: number; read(): Buffer });

type FoundAt = Pick<ShippedSecret, "commit" | "file">;
type Hit = FoundAt & Secret;
/** Each unpushed commit's parents, oldest commit first. */
type Graph = Map<string, string[]>;

function textOf(bytes: Buffer): string {
  const mark = bytes.toString("hex", 0, 2);
  if (mark !== "fffe" && mark !== "feff") return bytes.toString("latin1");
  const units = Buffer.from(bytes.subarray(2, bytes.length & ~1));
  return (mark === "feff" ? units.swap16() : units).toString("utf16le");
}

/** Keys of one type all begin alike, so a key's value is extended to its end. */
function secretsIn(bytes: Buffer): Secret[] {
  const text = textOf(bytes);
  let from = 0;
  return findSecrets(text).map(({ kind, value }) => {
    if (kind !== "private key") return { kind, value };
    const start = text.indexOf(value, from);
    from = start + value.length;
    return { kind, value: value + text.slice(from, from + MAX_KEY_LENGTH).split("-----END", 1)[0] };
  });
}

const identity = ({ value }: Secret): string => value.replace(/\s/g, "");

function graphOf(cwd: string, tips: string[], known: string[]): Graph {
  if (tips.length === 0) return new Map();
  // The remote may be at a commit that this clone has never seen.
  const options = ["--parents", "--topo-order", "--reverse", `--max-count=${MAX_COMMITS + 1}`, "--ignore-missing"];
  const lines = gitLines(cwd, ["rev-list", ...options, "--stdin", "--not", ...known, "--"], tips);
  return new Map(lines.map((line) => line.split(" ")).map(([commit, ...parents]) => [commit, parents]));
}

/** The blobs that each commit brings. For a merge, those that none of its parents has. */
function blobsOf(cwd: string, commits: string[]): (FoundAt & { id: string })[] {
  if (commits.length === 0) return [];
  const options = ["--stdin", "-r", "-z", "-c", "--raw", "--root", "--no-abbrev", "--no-renames", "--no-relative"];
  const fields = gitLines(cwd, ["diff-tree", ...options], commits);
  const blobs = [];
  for (let at = 0, commit = ""; at < fields.length; at++) {
    if (fields[at][0] !== ":") {
      commit = fields[at];
      continue;
    }
    // ":old-mode new-mode old-id new-id status", with one colon, old mode and old id for each parent.
    const words = fields[at++].split(" ");
    const mode = words[(words.length - 3) / 2];
    if (/^1[02]/.test(mode)) blobs.push({ commit, file: fields[at], id: words.at(-2)! });
  }
  return blobs;
}

/**
 * The secrets that the remote has already: anywhere in the commits that the push builds on, or in the same file on one
 * of its branches, as after a rebase.
 */
function published(cwd: string, bases: string[], known: string[], hits: Hit[]): Set<string> {
  const branches = known.length
    ? gitLines(cwd, ["rev-list", "--no-walk", "--ignore-missing", "--stdin", ...known, "--"], [])
    : [];
  const commits = [...bases, ...branches.slice(0, MAX_BRANCHES)];
  const needles = hits.map(({ value }) => value.match(/[\w+/-]{16,}/g)?.at(-1) ?? value).join("\n");
  const args = ["grep", "-l", "-z", "-F", "--no-color", "--full-name", "-f", "-", ...bases, "--", ":/"];
  const names = [
    ...(bases.length ? gitBytes(cwd, args, needles) : undefined)?.toString().split("\0").filter(Boolean) ?? [],
    ...hits.flatMap(({ file }) => commits.map((commit) => `${commit}:${file}`)),
  ];
  const blobs = lookUp(cwd, [...new Set(names)]).filter((each): each is GitObject =>
    each?.type === "blob" && each.size <= MAX_FILE_BYTES
  );
  const values = new Set<string>();
  for (const [, bytes] of contentsOf(cwd, [...new Map(blobs.map((blob) => [blob.id, blob])).values()])) {
    for (const each of secretsIn(bytes)) {
      values.add(identity(each));
    }
  }
  return values;
}

function ancestry(graph: Graph, tip: string): Set<string> {
  const reached = new Set([tip]);
  for (const commit of reached) graph.get(commit)?.forEach((parent) => reached.add(parent));
  return reached;
}

/** The newest clean commit below the first tip that has a secret in its history. */
function rewindOf(cwd: string, graph: Graph, tips: string[], hits: Hit[]): ShippedSecret["rewind"] {
  const tainted = new Set(hits.map(({ commit }) => commit));
  for (const [commit, parents] of graph) if (parents.some((parent) => tainted.has(parent))) tainted.add(commit);
  const commits = lookUp(cwd, tips.map((tip) => `${tip}^{commit}`));
  const index = commits.findIndex((commit) => commit && tainted.has(commit.id));
  if (index < 0) return undefined;
  const bad = [...ancestry(graph, commits[index]!.id)].filter((commit) => tainted.has(commit));
  const clean = bad.flatMap((commit) => graph.get(commit)!).filter((parent) => !tainted.has(parent));
  if (clean.length === 0) return { tip: tips[index], to: bad.find((each) => !graph.get(each)![0])!, amend: true };
  const newest = gitLines(cwd, ["merge-base", "--independent", ...new Set(clean)]);
  // Building on what the remote has keeps the next push a fast-forward.
  const [to] = newest.filter((commit) => !graph.has(commit)).concat(newest);
  return { tip: tips[index], to, amend: false };
}

/**
 * Every secret that `tips` would add to a remote which has `known` (arguments for `git rev-list --not`), once for each
 * file, at the commit that brings it. What lies past a limit is listed as `unchecked`. Throws when git fails.
 */
export function secretsInCommits(
  cwd: string,
  tips: string[],
  known: string[],
  pending: Pending[] = [],
): ShippedSecret[] {
  const heads = lookUp(cwd, tips).map((object, index) => {
    if (!object) throw new Refusal(`${printable(tips[index])}: git knows no such commit`);
    return object;
  });
  const graph = graphOf(cwd, heads.map(({ id }) => id), known);
  const unchecked: ShippedSecret[] = [];
  const skip = ({ commit, file }: FoundAt, kind: string): false => {
    unchecked.push({ commit, file, kind, unchecked: true });
    return false;
  };
  const commits = [...graph.keys()];
  if (commits.length > MAX_COMMITS) {
    skip({ commit: commits.shift()!, file: "" }, `it and those before it are past the limit of ${MAX_COMMITS} commits`);
  }
  const tags = heads.filter(({ type }) => type !== "commit").map(({ id }) => id);
  const stored = new Map<string, FoundAt>();
  for (
    const { id, commit, file } of [
      ...blobsOf(cwd, commits),
      ...[...commits, ...tags].map((id) => ({ id, commit: id, file: "" })),
      ...pending.flatMap((each) => "id" in each ? [{ ...each, commit: "" }] : []),
    ]
  ) if (!stored.has(id)) stored.set(id, { commit, file });
  const places = [...stored.values()];
  const objects = lookUp(cwd, [...stored.keys()]).flatMap((object, index) =>
    object ? [{ ...places[index], ...object }] : skip(places[index], "this clone lacks its content") || []
  );
  const loose = pending.flatMap((each) => "read" in each ? [{ ...each, commit: "" }] : []);

  // The budget goes to the smallest first, so that a few large files cannot crowd out the source.
  let total = 0;
  const fitting = new Set(
    [...objects, ...loose].sort((a, b) => a.size - b.size).filter((each) => {
      if (each.size > MAX_FILE_BYTES) return skip(each, `it is over the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB`);
      total += each.size;
      return total <= MAX_TOTAL_BYTES || skip(each, `the push is over the limit of ${MAX_TOTAL_BYTES / 2 ** 20} MiB`);
    }),
  );
  const first = new Map<string, Hit>();
  const scan = ({ commit, file }: FoundAt, bytes: Buffer): void => {
    for (const secret of secretsIn(bytes)) {
      const key = `${file || commit}\0${identity(secret)}`;
      if (!first.has(key)) first.set(key, { commit, file, ...secret });
    }
  };
  for (const [object, bytes] of contentsOf(cwd, objects.filter((each) => fitting.has(each)))) scan(object, bytes);
  for (const each of loose) if (fitting.has(each)) scan(each, each.read());
  if (first.size === 0) return unchecked;

  const peeled = lookUp(cwd, heads.map(({ id }) => `${id}^{commit}`)).flatMap((object) => object?.id ?? []);
  const bases = [...new Set([...[...graph.values()].flat().reverse(), ...peeled])].filter((each) => !graph.has(each));
  // Past the limit, the commits below the graph are not known to be on the remote.
  const old = published(cwd, graph.size > MAX_COMMITS ? [] : bases.slice(0, MAX_BASES), known, [...first.values()]);
  const hits = [...first.values()].filter((hit) => !old.has(identity(hit)));
  const rewind = rewindOf(cwd, graph, tips, hits);
  const found = new Map(
    hits.map(({ commit, file, kind }) => [`${commit} ${kind} ${file}`, { commit, file, kind, rewind }]),
  );
  return [...found.values(), ...unchecked];
}

const short = (name: string): string => name.replace(/\b([0-9a-f]{10})[0-9a-f]{30,54}\b/, "$1");

function lineOf({ commit, file, kind, unchecked }: ShippedSecret): string {
  const path = printable(excerpt(file, MAX_SHOWN_PATH));
  if (unchecked) return `${[short(commit), path].filter(Boolean).join(" ")}: not checked, as ${kind}`;
  return `${short(commit) || "the new commit"}, ${path || "its message"}: ${kind}`;
}

function remedyFor(secrets: ShippedSecret[]): string {
  if (secrets.length === 0) return "Make sure that it holds no secret.";
  const takeOut = "take the secret out (read it from an environment variable, or from a file that git ignores)";
  const rewind = secrets.find((each) => each.rewind)?.rewind;
  if (!rewind && secrets.every(({ commit }) => commit)) return "Delete the tag, and make it again without the secret.";
  if (!rewind) return `First ${takeOut}, and \`git add\` the file or \`git rm --cached\` it.`;
  const tip = /^(?:HEAD|@)$/.test(rewind.tip)
    ? ""
    : ` with the branch at ${printable(shellLine([short(rewind.tip)]))} checked out,`;
  return `A later commit that removes it is not enough. To fold these commits into a clean one,${tip} run ` +
    `\`git reset --soft ${short(rewind.to)}\`, ${takeOut}, \`git add\` the file or \`git rm --cached\` it, and run ` +
    `\`git commit${rewind.amend ? " --amend" : ""}\`.`;
}

/** What was found and what to do about it, in several lines. It never holds a secret. */
export function describeSecrets(found: ShippedSecret[]): string {
  if (found.length === 0) return "";
  const secrets = found.filter(({ unchecked }) => !unchecked);
  return [
    secrets.length
      ? `This push would publish what looks like ${secrets.length > 1 ? "live secrets" : "a live secret"}:`
      : "Part of this push could not be checked for secrets:",
    ...found.slice(0, MAX_LISTED).map((each) => `- ${lineOf(each)}`),
    ...found.length > MAX_LISTED ? [`- and ${found.length - MAX_LISTED} more`] : [],
    remedyFor(secrets),
  ].join("\n");
}
