/** Fresh, marked copies of a commit, and running a program in one. */
import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import process from "node:process";
import { entriesOf, exists, readBytes, removeFile, replaceFile, statOf } from "#kit/fs/files.ts";
import { type Environment, realPath } from "#kit/fs/real_path.ts";
import { committedFiles, withoutGitLocation } from "#kit/git/process.ts";
import { type RunResult, runWithTimeout } from "#kit/process/run_with_timeout.ts";
import { errorCode, Refusal } from "#kit/util/errors.ts";
import { sha256 } from "#kit/util/hash.ts";
import { basename, dirname, join, relative } from "#kit/util/path.ts";
import { COPY_MARKER, markedCopyOf } from "../marked_copy.ts";
import type { Command, Workspace } from "./adapter.ts";
import { type Marker, markerSchema, readRecord } from "./formats.ts";
import { copyPath, hideFromGit, type Run } from "./runs.ts";
import { trackedFiles } from "./sources.ts";

const ARCHIVE_MS = 600_000;
const ORIGINALS = ".zeugnis-originals";
/** Left out, so that the copy's tools write their own. */
const CACHES = /^\.(?:cache|tmp|vite.*)$/;
/** These would make a test runner take itself for another's child. */
const INHERITED = /^(?:VITEST.*|JEST_WORKER_ID|NODE_TEST_CONTEXT|FORCE_COLOR)$/;
/** No handler sees `kill -9`, so a watcher in the program's own group ends the group once we are gone. */
const WATCHED = '(while kill -0 "$0"; do sleep 1; done; kill -KILL 0) >/dev/null 2>&1 & exec "$@"';

export function runIn(
  { copy, env }: Workspace,
  command: Command,
  timeoutMs: number,
  onOutput?: (text: string) => void,
): Promise<RunResult> {
  const bins: string[] = [];
  for (let folder = copy; folder !== dirname(folder); folder = dirname(folder)) {
    bins.push(join(folder, "node_modules/.bin"));
  }
  const whole: Environment = {
    ...Object.fromEntries(Object.entries(withoutGitLocation(env)).filter(([name]) => !INHERITED.test(name))),
    PATH: [...bins.filter(exists), env.PATH ?? process.env.PATH].join(":"),
    PWD: copy,
    NO_COLOR: "1",
    // A test that runs git must not find the repository around the copy.
    GIT_CEILING_DIRECTORIES: dirname(copy),
    PYTHONDONTWRITEBYTECODE: "1",
    ...command.env,
  };
  return runWithTimeout(["sh", "-c", WATCHED, `${process.pid}`, ...command.argv], {
    cwd: copy,
    env: whole,
    timeoutMs,
    onOutput,
  });
}

/** A committed link may lead anywhere. */
export function inside(copy: string, file: string): string {
  const path = join(copy, file);
  if (realPath(dirname(path)) === dirname(join(realPath(copy), file))) return path;
  throw new Refusal(`${path} lies behind a link, and zeugnis writes through none`);
}

/** Each package is linked on its own, so that a workspace's packages are the copy's, mutants and all. */
function linkPackages(root: string, copy: string, folder: string): void {
  const entries = entriesOf(join(root, folder));
  if (!entries.length || statOf(join(copy, folder), false)) return;
  mkdirSync(inside(copy, folder), { recursive: true });
  for (const entry of entries.filter(({ name }) => !CACHES.test(name))) {
    const name = join(folder, entry.name);
    if (entry.name[0] === "@") linkPackages(root, copy, name);
    else {
      const target = entry.isSymbolicLink() ? relative(root, realPath(join(root, name))) : name;
      const isMember = !/(?:^|\/)(?:\.\.|node_modules)(?:\/|$)/.test(target) && exists(join(copy, target));
      symlinkSync(isMember ? join(copy, target) : join(root, name), join(copy, name));
    }
  }
}

async function fill(workspace: Workspace): Promise<void> {
  const { root, copy, shard: { commit } } = workspace;
  // A pipeline, so that a large tree is streamed and the watcher can end it.
  const line = 'git -C "$0" archive "$1" | tar -xf -';
  const { exit, stderr } = await runIn(workspace, {
    argv: ["sh", "-c", line, root, commit],
    env: { GIT_CEILING_DIRECTORIES: "" },
  }, ARCHIVE_MS);
  if (exit !== 0) throw new Refusal(`git archive ${commit} could not be unpacked: ${stderr.trim()}`);
  const tracked = trackedFiles(root, commit);
  // Many projects mark their tests export-ignore.
  const omitted = tracked.filter(({ file, mode }) => mode.startsWith("100") && !statOf(join(copy, file), false));
  const contents = omitted.length ? committedFiles(root, omitted.map(({ file }) => file), commit) : undefined;
  for (const { file, mode } of omitted) {
    if (contents?.has(file)) replaceFile(inside(copy, file), contents.get(file)!, Number.parseInt(mode.slice(3), 8));
  }
  for (const { file } of tracked.filter(({ file, mode }) => mode === "160000" && exists(join(root, file)))) {
    cpSync(join(root, file), inside(copy, file), { recursive: true, filter: (path) => basename(path) !== ".git" });
  }
  const packages = tracked.filter(({ file }) => basename(file) === "package.json").map(({ file }) => dirname(file));
  for (const folder of new Set([".", ...packages])) linkPackages(root, copy, join(folder, "node_modules"));
}

export function hashesOf(folder: string, files: string[]): Record<string, string> {
  return Object.fromEntries(files.map((file) => {
    const bytes = readBytes(join(folder, file));
    return [file, bytes ? sha256(bytes) : "deleted"];
  }));
}

/** `overlay.files` are laid over the commit's, from the folder `overlay.from`. */
export async function makeCopy(
  run: Run,
  mark: Pick<Marker, "kind" | "name" | "shard" | "toolVersion">,
  overlay: { from: string; files: string[] },
): Promise<Workspace> {
  const copy = copyPath(run, mark.kind, mark.name);
  const workspace = { root: run.root, copy, shard: mark.shard, env: run.env };
  hideFromGit(run.root);
  mkdirSync(dirname(copy), { recursive: true });
  try {
    mkdirSync(copy);
  } catch (error) {
    throw errorCode(error) === "EEXIST" ? new Refusal(`${copy} exists, and a copy is never used twice`) : error;
  }
  try {
    await fill(workspace);
    for (const file of overlay.files) {
      const from = join(overlay.from, file);
      if (exists(from)) replaceFile(inside(copy, file), readFileSync(from), statOf(from)!.mode);
      else removeFile(inside(copy, file));
    }
    const marker = { version: 1, runId: run.id, ...mark, overlay: hashesOf(copy, overlay.files) };
    replaceFile(join(copy, COPY_MARKER), JSON.stringify(marker, null, 2));
    return workspace;
  } catch (error) {
    removeCopy(copy);
    throw error;
  }
}

export function removeCopy(copy: string): void {
  rmSync(copy, { recursive: true, force: true, maxRetries: 3 });
}

export function markerOf(copy: string): Marker {
  if (markedCopyOf(copy) !== copy) throw new Refusal(`${copy} is not a marked copy. Make one with prepare.`);
  return readRecord(markerSchema, join(copy, COPY_MARKER));
}

/** A tool that is cut off leaves the source as it had rewritten it. */
export function saveSources({ copy, shard }: Workspace): void {
  shard.files.forEach((file, index) => replaceFile(join(copy, ORIGINALS, `${index}`), readFileSync(join(copy, file))));
}

export function restoreSources({ copy, shard }: Workspace): void {
  shard.files.forEach((file, index) => {
    const saved = readBytes(join(copy, ORIGINALS, `${index}`));
    if (saved) replaceFile(inside(copy, file), saved);
  });
}

/** Leaves only `kept`, as the project's own test runner would find the copy's tests. */
export function strip(copy: string, kept: string[], prefix = ""): void {
  for (const entry of entriesOf(join(copy, prefix))) {
    const name = prefix + entry.name;
    if (name === COPY_MARKER || kept.some((path) => path === name || path === `${name}/`)) continue;
    if (entry.isDirectory() && kept.some((path) => path.startsWith(`${name}/`))) strip(copy, kept, `${name}/`);
    else removeCopy(join(copy, name));
  }
}
