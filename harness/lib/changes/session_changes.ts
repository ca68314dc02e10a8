/** What a session has changed since its baseline, committed or not, without what a pull or a switch has brought. */
import { addFact, factsOf } from "#kit/evidence/ledger.ts";
import { differingFiles, snapshotOf, takeSnapshot, treeDifferences, treeOf } from "#kit/evidence/snapshots.ts";
import { exists, peek } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import { findRepository } from "#kit/git/repository.ts";
import { workTreeId } from "#kit/git/temp_tree.ts";
import type { Call } from "#kit/hook.ts";
import { Refusal } from "#kit/util/errors.ts";
import { quickHash } from "#kit/util/hash.ts";
import { dirname, join, relative } from "#kit/util/path.ts";
import { type Baseline, baselineId, baselinesOf } from "./baselines.ts";
import { rootIn } from "./bases.ts";
import type { ChangeSet, FileChange, Texts } from "./file_change.ts";
import { movesSince, reflogLength, restingPoint } from "./head_moves.ts";
import { treeChanges } from "./tree_changes.ts";

const MAX_HASHED_LINES = 200_000;
const MAX_CARRIED = 2000;

const linesOf = (text: string): string[] => text.split(/\r?\n/);

export function takeBaseline(call: Call, top: string): void {
  const content = takeSnapshot(top);
  let room = MAX_HASHED_LINES;
  const lines = Object.keys(content.files).flatMap((name) => {
    const text = room > 0 ? content.files[name] && peek(join(top, name)) : undefined;
    const hashes = text === undefined || text.includes("\0") ? undefined : linesOf(text).map(quickHash);
    room -= hashes?.length ?? 0;
    return hashes ? [[name, hashes]] : [];
  });
  const log = reflogLength(findRepository(top)!);
  baselinesOf(call).create(call.project, baselineId(top), {
    v: 1,
    top,
    content,
    log,
    lines: Object.fromEntries(lines),
  });
}

/** The text at the baseline, from the lines that are still known. */
function rebuilt(hashes: string[] | undefined, texts: Texts | undefined): Texts | undefined {
  if (!hashes || !texts) return undefined;
  const known = new Map(linesOf(`${texts.before}\n${texts.after}`).map((line) => [quickHash(line), line]));
  return { before: hashes.map((hash) => known.get(hash) ?? "").join("\n"), after: texts.after };
}

/** The files that the session made before an earlier stop. */
const madeEarlier = (call: Call): Set<string> =>
  new Set(
    factsOf(call.project, call.session).filter(({ fact, value }) => fact === "changed" && value === "new").map((
      { name },
    ) => name),
  );

function changesSince(call: Call, { top, content, log, lines }: Baseline): ChangeSet {
  const tree = workTreeId(top);
  const now = snapshotOf(top, tree);
  const differing = differingFiles(top, content, now);
  if (!differing) throw new Refusal(`git no longer has the commit that this session began on in ${top}`);
  const moves = movesSince(findRepository(top)!, log);
  const base = moves.length ? treeOf(top, restingPoint(moves, undefined)) : content.base;
  const latest = new Map(treeChanges(top, base, tree.tree, tree.env).map((file) => [relative(top, file.path), file]));
  const committed = new Set(
    moves.slice(0, moves.findLastIndex(({ isOwn }) => !isOwn) + 1).filter(({ isOwn }) => isOwn)
      .flatMap(({ from, to }) => treeDifferences(top, treeOf(top, from), to) ?? []).map(({ name }) => name),
  );
  const made = madeEarlier(call);
  const files = differing.filter((name) => latest.has(name) || committed.has(name)).map((name): FileChange => {
    const path = join(top, name);
    const file = latest.get(name) ??
      {
        path,
        status: exists(path) ? "existing" : "deleted",
        isInNewFolder: () => false,
        texts: () => ({ before: "", after: "" }),
      };
    if (!Object.hasOwn(content.files, name)) return file;
    const wasThere = content.files[name] !== "" && !made.has(path);
    return {
      ...file,
      status: file.status === "new" && wasThere ? "existing" : file.status,
      texts: () => rebuilt(lines[name], file.texts()),
    };
  });
  const wasFolder = (path: string): boolean =>
    Object.keys(content.files).some((name) => join(top, name).startsWith(`${dirname(path)}/`));
  return {
    top,
    root: rootIn(call.project, top),
    files: files.map((file) => ({ ...file, isInNewFolder: () => file.isInNewFolder() && !wasFolder(file.path) })),
    earlier: factsOf(call.project, call.session).filter(({ fact }) => fact === "changed").map(({ name }) => name),
    target: () => now,
    workTree: () => now,
  };
}

/** One for each work tree that the session may have changed, and that is still there. */
export function sessionChanges(call: Call): ChangeSet[] {
  const baselines = baselinesOf(call);
  return baselines.ids(call.project).flatMap((id) => baselines.read(call.project, id) ?? [])
    .filter(({ top }) => exists(join(top, ".git"))).map((baseline) => changesSince(call, baseline));
}

/** After a stop at which nothing was due. */
export function closeBaselines(call: Call, sets: ChangeSet[]): void {
  for (const { files, earlier = [] } of sets) {
    for (const { path, status } of files.filter(({ path }) => !earlier.includes(path)).slice(0, MAX_CARRIED)) {
      addFact(call.project, call.session, { fact: "changed", name: path, value: status });
    }
  }
  for (const id of baselinesOf(call).ids(call.project)) baselinesOf(call).remove(call.project, id);
}

/** Whether this session has made the file, and nobody has committed it yet. */
export function isSessionsOwn(call: Call, top: string, path: string): boolean {
  const name = relative(top, path);
  const baseline = baselinesOf(call).read(call.project, baselineId(top));
  if (!madeEarlier(call).has(path) && (!baseline || baseline.content.files[name])) return false;
  return git(top, ["cat-file", "-e", `HEAD:${name}`]) === undefined &&
    git(top, ["check-ignore", "--", name]) === undefined;
}
