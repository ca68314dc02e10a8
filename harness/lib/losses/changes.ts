/** Which changes destroy a file's content, and which files nobody misses. */
import type { Access, Shell } from "#kit/activity.ts";
import { isInside } from "#kit/fs/real_path.ts";

/** Tools make these again. */
const MADE_BY_TOOLS =
  /(?:^|\/)(?:node_modules|__pycache__|\.?venv|\.tox|\.next|\.nuxt|\.turbo|\.svelte-kit|\.gradle|\.terraform|\.cache|\.[\w-]+[_-]cache|[^/]+\.egg-info|htmlcov|\.nyc_output)(?:\/|$)/;
const LEFTOVER =
  /(?:\.(?:log(?:\.\d+)?|tmp|temp|pid|sock|py[co]|o|class|orig|rej|bak|sw[op]|tsbuildinfo)|[^/]~|(?:^|\/)(?:\.DS_Store|Thumbs\.db|nohup\.out|\.coverage|\.eslintcache))$/;
/** Some projects keep sources in a folder of such a name, so these count only where git tracks nothing in them. */
export const BUILD_FOLDER =
  /(?:^|\/)(?:dist|build|_build|out|target|obj|coverage|tmp|temp|logs?|vendor|deps|Pods|test-results|playwright-report)\/?$/;

export const isMadeByTools = (path: string): boolean => MADE_BY_TOOLS.test(path);

/** `path` is relative to the project, or a bare name. */
export const isThrowaway = (path: string): boolean => MADE_BY_TOOLS.test(path) || LEFTOVER.test(path);

/** Nothing of the file's old content is left. */
export const overwrites = ({ kind, replaces, by, pick, metadata, ifAbsent }: Access): boolean =>
  kind === "write" && !pick && !metadata && !ifAbsent &&
  (!!replaces || /^(?:truncate|shred|dd|ln|curl|wget|ssh-keygen)$/.test(by));

/** It leaves nothing of use in the file, as `: > f` does. */
export const empties = (access: Access): boolean =>
  overwrites(access) && (access.content?.trim() === "" || /^(?:truncate|shred)$/.test(access.by));

/** An earlier part of the same command has copied the file, or moved it away. */
export function isSavedFirst(access: Access, { accesses }: Shell): boolean {
  return accesses.slice(0, Math.max(0, accesses.indexOf(access))).some(({ path, copiedTo, moved }) =>
    (copiedTo || moved) && isInside(access.path, path)
  );
}
