/**
 * The installs that a process has to do with besides the project's: the user's own, and the one that its code comes from.
 * Until `enterInstall` is called there are none.
 *
 * ```ts
 * launcherName(); // "harness/riegel"
 * ```
 */
import { exists } from "../fs/files.ts";
import { type Environment, homeFolder, realPath } from "../fs/real_path.ts";
import { join } from "../util/path.ts";
import { shellLine } from "../util/quote.ts";
import { LAYOUT, layoutAt, USER_FOLDER } from "./layout.ts";

interface Installs {
  /** The user's folder, which may not exist, and the same if it has an install. */
  home?: string;
  user?: string;
  /** The root of the running code, where that lies in no project: the user's folder, or the guards as a plugin. */
  away?: string;
}

export const installs: Installs = {};

export const userFolderOf = (env: Environment): string => join(homeFolder(env), USER_FOLDER);

/** `root` is the folder that holds the running code's `harness/`, if that is known. */
export function enterInstall(env: Environment, root?: string): void {
  const away = root !== undefined && exists(layoutAt(root).away) ? realPath(root) : undefined;
  const hasUser = exists(layoutAt(userFolderOf(env)).hooks);
  const home = away || hasUser ? realPath(userFolderOf(env)) : undefined;
  Object.assign(installs, { home, user: hasUser ? home : undefined, away });
}

/** Whether a host that is started with this variable changed would miss the running install. */
export const hidesInstall = (variable: string): boolean =>
  !!installs.away && (variable === "HOME" || variable === "CLAUDE_CONFIG_DIR");

/** The folder that holds the `harness/` whose scripts serve the project at `root`. */
export const codeRootOf = (root: string): string => installs.away ?? root;

/** Those whose hosts and files matter in the project at `root`. */
export const installRoots = (root: string): string[] => [...new Set([root, installs.user ?? root, codeRootOf(root)])];

/** The launcher as a person types it at the project's root. */
export function launcherName(): string {
  const { away, user } = installs;
  return !away
    ? LAYOUT.launcher
    : away === user
    ? `~/${USER_FOLDER}/${LAYOUT.launcher}`
    : shellLine([layoutAt(away).launcher]);
}
