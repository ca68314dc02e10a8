/** Takes the copies: looks at work trees, stores what is new, and records what has gone. */
import { exists, removeFile, statOf } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import type { Repository } from "#kit/git/repository.ts";
import type { Call } from "#kit/hook.ts";
import { recordName } from "#kit/project/records.ts";
import { dirname } from "#kit/util/path.ts";
import { storeBlob } from "./blobs.ts";
import { type Cause, dequeue, queued } from "./causes.ts";
import { compare, type Comparison, positionOf } from "./compare.ts";
import { FAILED, namesIn, pathIn, treeName, treeOf, writeIn } from "./folder.ts";
import { inventories, type Inventory, inventoryOf, type KeptFile, saveInventory } from "./inventory.ts";
import { withLock } from "./lock.ts";
import { readRecord, saveRecord } from "./records.ts";
import { limitsOf } from "./settings.ts";
import { isInScope, type Scope, survey } from "./survey.ts";
import { sweepCopies } from "./sweep.ts";

/** The host waits for a hook, and gives it 30 seconds. */
const HOOK_MS = 8000;
const BACKGROUND_MS = 60_000;

/** Present work may fill half of the size, so that there is room for what is lost. */
function roomFor(scope: Scope, call: Call): number {
  const others = inventories(call.project.repository!).flatMap(({ top, files }) =>
    files.filter(({ path, hash }) => hash && (top !== scope.top || !isInScope(path, scope)))
  );
  return others.reduce((room, { size }) => room - size, limitsOf(call).bytes / 2);
}

function foldersOf(top: string, files: KeptFile[], before: Inventory | undefined): Inventory["folders"] {
  const folders = new Map<string, number>();
  for (const { path } of files) {
    for (let folder = dirname(path); folder !== "." && !folders.has(folder); folder = dirname(folder)) {
      folders.set(folder, (statOf(`${top}/${folder}`)?.mode ?? before?.folders[folder] ?? 0o755) & 0o7777);
    }
  }
  return Object.fromEntries(folders);
}

function record(repository: Repository, { records, unnamed }: Comparison, told: string[]): void {
  for (const each of records) {
    // A look at a few paths may have recorded part of it already.
    const earlier = readRecord(repository, each.id);
    const had = new Set(earlier?.files.map(({ path }) => path));
    const files = [...earlier?.files ?? [], ...each.files.filter(({ path }) => !had.has(path))];
    saveRecord(repository, { ...each, files, kind: earlier?.kind === "loss" ? "loss" : each.kind });
    if (unnamed.includes(each.id) && !told.includes(each.id)) {
      writeIn(repository, "untold", `${recordName(each.session ?? "")}.${each.id}`, "");
    }
  }
}

interface Look {
  causes: Cause[];
  horizon?: number;
  told?: string[];
}

/** Records come before the inventory, so that a process that is killed between the two has lost nothing. */
function look(scope: Scope, call: Call, { causes, horizon, told = [] }: Look): void {
  const repository = call.project.repository!;
  const { top, paths } = scope;
  const before = inventoryOf(repository, top);
  const position = paths && before ? before : positionOf(top);
  const now = survey(scope, before, roomFor(scope, call), call, (content) => storeBlob(repository, content));
  const found = before
    ? compare(before, now, scope, causes, repository, horizon)
    : { records: [], unnamed: [], deferred: [] };
  record(repository, found, told);
  const deferred = new Set(found.deferred.map(({ path }) => path));
  const outside = before?.files.filter(({ path }) => !isInScope(path, scope)) ?? [];
  const files = [...outside, ...found.deferred, ...now.files.filter(({ path }) => !deferred.has(path))];
  if (files.length === 0 && !exists(`${top}/.git`)) {
    for (const ending of ["json", "list"]) removeFile(pathIn(repository, "trees", `${treeName(top)}.${ending}`));
    return;
  }
  const { log, stash } = deferred.size ? before! : position;
  const deleted = paths || deferred.size ? before?.deleted ?? [] : now.deleted.map(({ path }) => path);
  saveInventory(repository, {
    v: 1,
    top,
    at: Date.now(),
    log,
    stash,
    files,
    folders: foldersOf(top, files, before),
    deleted,
  });
  if (now.files.some(({ unkept }) => /ENOSPC|EDQUOT/.test(unkept ?? ""))) throw new Error("the disk is full");
}

const within = (top: string, paths: string[]): string[] | undefined =>
  paths.some((path) => isInside(top, path))
    ? undefined
    : paths.filter((path) => isInside(path, top)).map((path) => path.slice(top.length + 1));

/** A work tree that has vanished is looked at too. After a file tool, only its files are. */
function scopesFor(causes: Cause[], more: string[], repository: Repository, deadline: number): Scope[] {
  const vanished = inventories(repository).map(({ top }) => top).filter((top) => !exists(`${top}/.git`));
  return [...new Set([...causes.flatMap(({ tops }) => tops), ...more, ...vanished])].flatMap((top) => {
    const own = causes.filter(({ tops }) => tops.includes(top));
    const isWhole = more.includes(top) || vanished.includes(top) || own.some(({ kind }) => kind !== "edit");
    const paths = isWhole ? undefined : within(top, own.flatMap(({ writes }) => writes));
    return paths?.length === 0 ? [] : [{ top, paths, deadline }];
  });
}

/** The caller holds the lock. `more` are work trees to look at in any case, and then nothing is deferred. */
export function keepQueued(call: Call, more: string[] = [], ms = BACKGROUND_MS, told?: string[]): void {
  const repository = call.project.repository!;
  const causes = queued(repository);
  const horizon = more.length ? undefined : Math.max(...causes.map(({ to }) => to));
  try {
    for (const scope of scopesFor(causes, more, repository, Date.now() + ms)) {
      look(scope, call, { causes, horizon, told });
    }
  } finally {
    for (const cause of causes) dequeue(repository, cause);
  }
}

/** The caller holds the lock. `undo` has just written these paths and kept what was there, so nothing counts as lost. */
export function takeIn(call: Call, top: string, paths: string[]): void {
  const repository = call.project.repository!;
  const [before, written] = [inventoryOf(repository, top), new Set(paths)];
  if (!before) return;
  saveInventory(repository, { ...before, files: before.files.filter(({ path }) => !written.has(path)) });
  keepQueued(call, [top]);
}

/** For the background. Whoever holds the lock looks at the queue again after letting go, so a second process just leaves. */
export function drain(call: Call): void {
  const repository = call.project.repository!;
  try {
    const work = (): void => {
      try {
        keepQueued(call);
      } finally {
        sweepCopies(call);
      }
    };
    while (namesIn(repository, "queue").length > 0 && withLock(repository, 0, work));
  } catch (error) {
    // An empty file needs no room on the disk.
    if (exists(pathIn(repository, "untold"))) writeIn(repository, "untold", FAILED, "");
    throw error;
  }
}

function inHook(call: Call, work: () => void): void {
  if (!withLock(call.project.repository!, HOOK_MS, work)) throw new Error("another process is still taking copies");
}

/** Before a call that is known to destroy what is at these absolute paths. */
export function keepBefore(call: Call, targets: Map<string, string[]>): void {
  const deadline = Date.now() + 2 * HOOK_MS;
  inHook(call, () => {
    const causes = queued(call.project.repository!);
    for (const [top, paths] of targets) look({ top, paths: within(top, paths), deadline }, call, { causes });
  });
}

/** What this call has wiped without naming it. It only reads. */
export function wipedBy(cause: Cause, call: Call): Comparison["records"] {
  const repository = call.project.repository!;
  const scope = { top: treeOf(call), deadline: Date.now() + HOOK_MS / 2 };
  const before = inventoryOf(repository, scope.top);
  if (!before) return [];
  const now = survey(scope, before, roomFor(scope, call), call);
  const { records, unnamed } = compare(before, now, scope, [...queued(repository), cause], repository);
  return records.filter(({ id, session }) => unnamed.includes(id) && session === call.session);
}

/** At the end of a call that has wiped work. `told` are the records that the session has just heard of. */
export const keepAfter = (call: Call, told: string[]): void =>
  inHook(call, () => keepQueued(call, [treeOf(call)], HOOK_MS, told));
