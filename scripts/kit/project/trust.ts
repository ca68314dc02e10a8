/**
 * Whether a human has said that a project's settings may loosen the user's guards, and that its commands and code may run.
 *
 * ```ts
 * isTrusted(project); // true
 * ```
 */
import { createExclusive, exists, removeFile } from "../fs/files.ts";
import { realPath } from "../fs/real_path.ts";
import { sha256 } from "../util/hash.ts";
import { join, relative } from "../util/path.ts";
import { standingChanges } from "./held_changes.ts";
import { holdersBesides } from "./holders.ts";
import { installs } from "./installs.ts";
import type { Project } from "./project.ts";

export const trustFolder = (): string => join(installs.home!, "trusted");

/** One record serves all work trees of a clone. */
function recordOf({ root, repository }: Project): { file: string; folder: string } {
  const folder = repository ? join(realPath(repository.commonDir), relative(repository.top, root)) : realPath(root);
  return { file: join(trustFolder(), `${sha256(folder).slice(0, 32)}.json`), folder };
}

/** A record that has appeared during an agent's command is held, like any other change that would loosen a guard. */
function isRecorded(project: Project): boolean {
  const file = exists(trustFolder()) && recordOf(project).file;
  return !!file && exists(file) &&
    ![project, ...holdersBesides(project)].some((each) => standingChanges(each).held.some(({ path }) => path === file));
}

const known = new Map<string, boolean>();

/** A project's own install runs only because its host was told to run it, and so trusts its project. */
export function isTrusted(project: Project): boolean {
  if (!installs.away || project.root === installs.away) return true;
  if (!known.has(project.root)) known.set(project.root, isRecorded(project));
  return known.get(project.root)!;
}

export function setTrust(project: Project, trusts: boolean): void {
  const { file, folder } = recordOf(project);
  known.delete(project.root);
  if (trusts) createExclusive(file, `${JSON.stringify({ v: 1, folder })}\n`);
  else removeFile(file);
}
