/** Brings the files of a record back. It deletes nothing, and first keeps whatever it replaces. */
import type { Buffer } from "node:buffer";
import { chmodSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import process from "node:process";
import { replaceFile, statOf } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import type { Repository } from "#kit/git/repository.ts";
import type { Call } from "#kit/hook.ts";
import { errorCode, messageOf } from "#kit/util/errors.ts";
import { sha256 } from "#kit/util/hash.ts";
import { dirname } from "#kit/util/path.ts";
import { contentAt, isLinkMode, readBlob, storeBlob } from "./blobs.ts";
import { ID_LENGTH, type LossRecord, type LostFile, saveRecord } from "./records.ts";
import { limitsOf } from "./settings.ts";
import { exclusionOf } from "./survey.ts";

export interface Restored {
  restored: string[];
  /** They were already as in the record. */
  unchanged: string[];
  skipped: { path: string; why: string }[];
  /** The id under which what was replaced is kept. */
  replaced?: string;
}

/** Has git write its own files into a temp folder, through an index of ours, so that its filters apply. */
function fromGit(top: string, files: LostFile[]): Map<string, { content: Buffer; mode: number }> {
  if (files.length === 0) return new Map();
  const folder = mkdtempSync(`${tmpdir()}/riegel-undo-`);
  try {
    const env = { GIT_INDEX_FILE: `${folder}/index` };
    const entries = files.map(({ mode, object, path }) => `${mode.toString(8)} ${object}\t${path}\0`).join("");
    git(top, ["-c", "core.splitIndex=false", "update-index", "-z", "--index-info"], entries, env);
    git(top, ["checkout-index", "--all", `--prefix=${folder}/files/`], undefined, env);
    return new Map(files.flatMap(({ path }) => {
      const { mode } = statOf(`${folder}/files/${path}`, false) ?? {};
      return mode ? [[path, { content: contentAt(`${folder}/files/${path}`, mode), mode }]] : [];
    }));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The content and mode that a file of the record had; undefined where they cannot be had. */
export function originalsOf(
  record: LossRecord,
  files: LostFile[],
  repository: Repository,
): (file: LostFile) => { content: Buffer; mode: number } | undefined {
  const tracked = fromGit(record.top, files.filter(({ object }) => object));
  return ({ path, hash, mode }) => {
    const content = hash ? readBlob(repository, hash) : undefined;
    return content ? { content, mode } : tracked.get(path);
  };
}

const foldersAbove = (path: string): string[] =>
  path.split("/").slice(0, -1).map((_, at, names) => names.slice(0, at + 1).join("/"));

/** A link among the folders could lead out of the work tree. */
function obstacleAt(top: string, path: string): string | undefined {
  const blocked = foldersAbove(path).find((folder) => statOf(`${top}/${folder}`, false)?.isDirectory() === false);
  const stat = statOf(`${top}/${path}`, false);
  if (blocked) return `${blocked} is no longer a folder`;
  return stat && !stat.isFile() && !stat.isSymbolicLink() ? "a folder or a special file is there now" : undefined;
}

function put(path: string, content: Buffer, mode: number): void {
  if (isLinkMode(mode)) {
    const temporary = `${dirname(path)}/.riegel-${process.pid}.tmp`;
    symlinkSync(content, temporary);
    return renameSync(temporary, path);
  }
  replaceFile(path, content, mode & 0o777);
  chmodSync(path, mode & 0o7777);
}

/** The caller holds the lock. `refused` says, by path, why the caller may not write a file. */
export function restore(record: LossRecord, files: LostFile[], refused: Map<string, string>, call: Call): Restored {
  const { top } = record;
  const repository = call.project.repository!;
  const result: Restored = { restored: [], unchanged: [], skipped: [] };
  const [originalOf, excluded] = [originalsOf(record, files, repository), exclusionOf(top, call)];
  const saved: LostFile[] = [];
  const attempt = (path: string, work: () => string | void): boolean => {
    let why: string | void;
    try {
      why = work();
    } catch (error) {
      why = errorCode(error) ?? messageOf(error);
    }
    return !why || (result.skipped.push({ path, why }), false);
  };
  const due = files.filter((file) =>
    attempt(file.path, () => {
      const { path, unkept } = file;
      const original = originalOf(file);
      if (!original) return unkept ? `there is no copy: ${unkept}` : "its copy is missing or damaged";
      const [stat, obstacle] = [statOf(`${top}/${path}`, false), obstacleAt(top, path)];
      if (obstacle || !stat) return obstacle ?? refused.get(path);
      if (stat.size > limitsOf(call).bytes / 2) return "the file that is there now is too large to keep; move it aside";
      const present = contentAt(`${top}/${path}`, stat.mode);
      if (present.equals(original.content) && stat.mode === original.mode) return void result.unchanged.push(path);
      if (excluded(path)) return `the file that is there now is ${excluded(path)}; move it aside`;
      if (refused.has(path)) return refused.get(path);
      saved.push({ path, how: "overwritten", mode: stat.mode, hash: storeBlob(repository, present) });
    }) && result.unchanged.at(-1) !== file.path
  );
  if (saved.length) {
    result.replaced = sha256(`${record.id} ${Date.now()} ${process.pid}`).slice(0, ID_LENGTH);
    saveRecord(repository, {
      v: 1,
      id: result.replaced,
      at: Date.now(),
      top,
      kind: "undo",
      by: `undo ${record.id}`,
      files: saved,
    });
  }
  const made = new Set<string>();
  for (const file of due) {
    const isPut = attempt(file.path, () => {
      // A link that has just come back may stand where this file's folder was.
      const obstacle = obstacleAt(top, file.path);
      if (obstacle) return obstacle;
      for (const folder of foldersAbove(file.path)) if (!statOf(`${top}/${folder}`)) made.add(folder);
      mkdirSync(dirname(`${top}/${file.path}`), { recursive: true });
      const { content, mode } = originalOf(file)!;
      put(`${top}/${file.path}`, content, mode);
    });
    if (isPut) result.restored.push(file.path);
  }
  // Last and from the bottom, as a folder's mode may forbid writing into it.
  for (const folder of [...made].reverse()) {
    if (Object.hasOwn(record.folders ?? {}, folder) && statOf(`${top}/${folder}`)) {
      chmodSync(`${top}/${folder}`, record.folders![folder]);
    }
  }
  return result;
}
