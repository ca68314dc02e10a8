/**
 * Compares paths as the file system does: with links resolved, and case folded where it folds case.
 *
 * ```ts
 * isInside(realPath("/repo/link/file"), "/repo/harness");
 * ```
 */
import { readlinkSync, realpathSync } from "node:fs";
import process from "node:process";
import { basename, dirname, join, resolve } from "../util/path.ts";
import { exists, statOf } from "./files.ts";

const MAX_LINK_HOPS = 40;
const MAX_PATH_LENGTH = 4096;

/** Whether `path` is `folder` or lies below it. Both are absolute and normalised. */
export function isInside(path: string, folder: string): boolean {
  return path.startsWith(folder) && (path.length === folder.length || folder === "/" || path[folder.length] === "/");
}

/** Where `path` really is, even when its end does not exist yet or is a dangling link. */
export function realPath(path: string, followLast = true, hops = 0): string {
  if (path === "/" || path[0] !== "/" || path.length > MAX_PATH_LENGTH) return path;
  if (followLast && exists(path)) return realpathSync.native(path);
  // From the top down, so that a long path below a missing folder costs no more than a short one.
  let end = exists(dirname(path)) ? path.lastIndexOf("/") : 0;
  while (path.indexOf("/", end + 1) > 0 && exists(path.slice(0, path.indexOf("/", end + 1)))) {
    end = path.indexOf("/", end + 1);
  }
  const [name, ...rest] = path.slice(end + 1).split("/");
  const here = join(realpathSync.native(path.slice(0, end) || "/"), name);
  const follows = (followLast || rest.length > 0) && hops <= MAX_LINK_HOPS && statOf(here, false)?.isSymbolicLink();
  if (follows) return realPath(resolve(dirname(here), readlinkSync(here), rest.join("/")), followLast, hops + 1);
  return [here, ...rest].join("/");
}

/** Whether the file system finds `existing` under another letter case too. */
export function foldsCase(existing: string): boolean {
  const name = basename(existing);
  const other = name === name.toUpperCase() ? name.toLowerCase() : name.toUpperCase();
  if (other === name) return dirname(existing) !== existing && foldsCase(dirname(existing));
  const twin = statOf(join(dirname(existing), other), false);
  return twin !== undefined && twin.ino === statOf(existing, false)?.ino;
}

/** The nearest of `start` and its ancestors that passes `test`. */
export function findUp(start: string, test: (folder: string) => boolean): string | undefined {
  for (let folder = start;; folder = dirname(folder)) {
    if (test(folder)) return folder;
    if (folder === dirname(folder)) return undefined;
  }
}

export type Environment = Record<string, string | undefined>;

export function homeFolder(env: Environment): string {
  return resolve(env.HOME || process.env.HOME || "/nonexistent");
}

/** The folders whose content is scratch, on Linux and macOS. */
export function tempFolders(env: Environment): string[] {
  const system = ["/dev/shm", ...["/tmp", "/var/tmp", "/var/folders"].flatMap((path) => [path, `/private${path}`])];
  const own = env.TMPDIR?.startsWith("/") ? resolve(env.TMPDIR) : "/";
  return own === "/" ? system : [own, realPath(own), ...system];
}

/** Whether a path lies in a temp folder, and not in a home folder that happens to be inside one. */
export function isScratch(path: string, env: Environment): boolean {
  const home = realPath(homeFolder(env));
  return tempFolders(env).some((folder) => isInside(path, folder) && !(isInside(path, home) && isInside(home, folder)));
}
