/** Finds what has gone between two looks at a work tree, and which call it is due to. It only reads. */
import { Buffer } from "node:buffer";
import { statOf } from "#kit/fs/files.ts";
import { findUp, isInside } from "#kit/fs/real_path.ts";
import { git } from "#kit/git/process.ts";
import { findRepository, headReflog, type Repository } from "#kit/git/repository.ts";
import { sha256 } from "#kit/util/hash.ts";
import { crypto } from "#kit/util/lazy.ts";
import { BUILD_FOLDER, isThrowaway } from "../losses/changes.ts";
import { isLiveEnvFile } from "../secrets/env_files.ts";
import { contentAt, readBlob } from "./blobs.ts";
import type { Cause } from "./causes.ts";
import type { Inventory, KeptFile } from "./inventory.ts";
import { ID_LENGTH, type LossRecord, type LostFile } from "./records.ts";
import { MB } from "./settings.ts";
import { isInScope, type Scope, type Survey } from "./survey.ts";

/** A call's start is worked out from its duration, and so is less exact than its end. */
const START_SLACK_MS = 1000;
const MAX_COMPARED_BYTES = 4 * MB;

export interface Comparison {
  records: LossRecord[];
  /** The ids of those in which a call has wiped work that it did not name. */
  unnamed: string[];
  /** Files that have changed since the last call ended. They are left for the call that is running now. */
  deferred: KeptFile[];
}

/** Where git stands, so that a later look can tell whether something was committed or stashed meanwhile. */
export function positionOf(top: string): Pick<Inventory, "log" | "stash"> {
  const repository = findRepository(top);
  if (repository?.top !== top) return { log: 0 };
  return { log: headReflog(repository).length, stash: git(top, ["rev-parse", "-q", "--verify", "refs/stash"])?.trim() };
}

function hasCommitted({ top, log }: Inventory): boolean {
  const repository = findRepository(top);
  return repository?.top === top &&
    /\t(?:commit|rebase|pull|merge|cherry-pick|am)\b/.test(headReflog(repository).subarray(log).toString());
}

/** Which of these contents git has as objects, with either kind of line end. */
function heldByGit(top: string, contents: (Buffer | undefined)[]): boolean[] {
  const format = git(top, ["rev-parse", "--show-object-format"])?.trim() === "sha256" ? "sha256" : "sha1";
  const idOf = (bytes: Buffer): string =>
    crypto().createHash(format).update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
  const ids = contents.map((bytes) =>
    bytes ? [bytes, Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1")].map(idOf) : []
  );
  const held = new Set(
    git(top, ["cat-file", "--batch-check"], `${ids.flat().join("\n")}\n`)?.match(/^\w+(?= blob )/gm),
  );
  return ids.map((own) => own.some((id) => held.has(id)));
}

/** An edit or a formatter leaves most of a file's words. */
function isMostlyGone(before: Buffer | undefined, after: Buffer): boolean {
  if (!before || before.length === 0) return false;
  if (after.length < before.length / 4) return true;
  const wordsOf = (bytes: Buffer): Set<string> =>
    new Set(bytes.toString("latin1", 0, MAX_COMPARED_BYTES).match(/[\w\x80-\xff]+/g));
  const [old, now] = [wordsOf(before), wordsOf(after)];
  return [...old].filter((word) => now.has(word)).length < old.size / 2;
}

/** For a file that is gone, when the nearest folder above it last changed. */
const changedAt = (path: string): number =>
  statOf(findUp(path, (each) => !!statOf(each, false)) ?? "/", false)?.ctimeMs ?? 0;

/** Some file systems keep whole seconds only. */
const latestOf = (time: number): number => time % 1000 ? Math.round(time) : Math.min(time + 999, Date.now());

function fateOf(
  file: KeptFile,
  now: KeptFile | undefined,
  top: string,
  repository: Repository,
  committed: boolean,
): LostFile["how"] | undefined {
  const path = `${top}/${file.path}`;
  if (
    now &&
    (!file.hash || (now.mode === file.mode && (now.hash === file.hash || (!!now.stamp && now.stamp === file.stamp))))
  ) return undefined;
  const stat = statOf(path, false);
  if (!stat || (stat.isDirectory() && file.hash)) return "deleted";
  if (!file.hash) return undefined;
  let content: Buffer;
  try {
    if (!stat.isFile() && !stat.isSymbolicLink()) return "overwritten";
    if (stat.size > Math.max(file.size, MAX_COMPARED_BYTES)) return "changed";
    content = contentAt(path, stat.mode);
  } catch {
    return "changed";
  }
  if (sha256(content) === file.hash) return stat.mode === file.mode ? undefined : "changed";
  if (!now && file.state === "changed" && !committed) return "reverted";
  // Programs rewrite their ignored files all the time.
  const isRoutine = file.state === "ignored" && !isLiveEnvFile(path) && content.length > 0;
  return !isRoutine && isMostlyGone(readBlob(repository, file.hash), content) ? "overwritten" : "changed";
}

const names = (paths: string[], path: string): boolean => paths.some((each) => isInside(path, each));

/** Whether the file is work that has gone, rather than a build's output or something that the call set out to rewrite. */
function isWiped(file: KeptFile, how: LostFile["how"], path: string, cause: Cause | undefined): boolean {
  const isOutput = file.state !== "changed" &&
    (isThrowaway(file.path) || file.path.split("/").slice(0, -1).some((name) => BUILD_FOLDER.test(name)));
  if (how === "changed" || isOutput || cause?.isRiegel) return false;
  const isRewritten = cause?.kind === "edit" || (how === "overwritten" && names(cause?.writes ?? [], path));
  return !isRewritten || isLiveEnvFile(path) || statOf(path)?.size === 0;
}

/** With `horizon`, what has changed after that time is deferred. */
export function compare(
  before: Inventory,
  now: Survey,
  scope: Scope,
  causes: Cause[],
  repository: Repository,
  horizon = Infinity,
): Comparison {
  const { top } = scope;
  const current = new Map(now.files.map((file) => [file.path, file]));
  const known = new Map(before.files.map(({ path, hash }) => [path, hash]));
  const arrived = new Set(
    now.files.filter(({ path, size }) => size > 0 && !known.has(path)).map(({ hash }) => hash ?? ""),
  );
  const committed = hasCommitted(before);
  let gone = before.files.filter(({ path }) => isInScope(path, scope)).flatMap((file) => {
    const how = fateOf(file, current.get(file.path), top, repository, committed);
    return how && !(how === "deleted" && file.hash && arrived.has(file.hash)) ? [{ file, how }] : [];
  });
  const { stash } = gone.length ? positionOf(top) : before;
  if (gone.length && (committed || (stash && stash !== before.stash))) {
    const held = heldByGit(top, gone.map(({ file }) => file.hash ? readBlob(repository, file.hash) : undefined));
    gone = gone.filter(({ file }, at) => !held[at] || file.state === "ignored");
  }
  const calls = causes.filter(({ kind }) => kind !== "look");
  const causeFor = (path: string): Cause | undefined | "later" => {
    const time = changedAt(path);
    return calls.findLast(({ writes, deletes, to }) =>
      statOf(path, false) ? names(writes, path) && time <= to : names(deletes, path)
    ) ??
      (time > horizon
        ? "later"
        : calls.find(({ kind, from, to }) => kind === "call" && time >= from - START_SLACK_MS && time <= to));
  };
  const result: Comparison = { records: [], unnamed: [], deferred: [] };
  const idFor = (cause: Cause | undefined, isLoss: boolean): string =>
    sha256(`${top} ${cause?.id ?? `${before.at} ${isLoss}`}`).slice(0, ID_LENGTH);
  for (const { file, how } of gone) {
    const path = `${top}/${file.path}`;
    const cause = causeFor(path);
    if (cause === "later") result.deferred.push(file);
    // A file tool's ordinary edits are the host's to rewind.
    if (cause === "later" || (cause?.kind === "edit" && how === "changed")) continue;
    const isLoss = isWiped(file, how, path, cause);
    const id = idFor(cause, isLoss);
    let record = result.records.find((each) => each.id === id);
    if (!record) {
      result.records.push(
        record = {
          v: 1,
          id,
          at: cause?.to ?? 0,
          top,
          kind: "change",
          by: cause?.by,
          session: cause?.session,
          files: [],
          folders: {},
        },
      );
    }
    if (!cause) record.at = Math.max(record.at, latestOf(changedAt(path)));
    if (isLoss) record.kind = "loss";
    record.files.push({ path: file.path, how, mode: file.mode, hash: file.hash, unkept: file.unkept });
    for (
      let folder = file.path;
      folder.includes("/") && !statOf(`${top}/${folder = folder.slice(0, folder.lastIndexOf("/"))}`);
    ) {
      if (Object.hasOwn(before.folders, folder)) record.folders![folder] = before.folders[folder];
    }
    const isUnnamed = isLoss && file.hash && cause?.kind === "call" &&
      !names([...cause.writes, ...cause.deletes], path);
    if (isUnnamed && !result.unnamed.includes(id)) result.unnamed.push(id);
  }
  // Git has the clean files that went along, and bringing the folder back whole saves a second step.
  const wereGone = new Set(before.deleted);
  for (const { path, object, mode } of now.deleted.filter(({ path }) => !wereGone.has(path) && !known.has(path))) {
    const cause = result.records.length ? causeFor(`${top}/${path}`) : "later";
    if (cause !== "later") {
      result.records.find(({ id }) => id === idFor(cause, true))?.files.push({ path, how: "deleted", mode, object });
    }
  }
  return result;
}
