/**
 * A held change is recorded in the project where it happened. One to the user's own install must count in every project,
 * so that install notes whose records to ask.
 *
 * ```ts
 * holdersBesides(project); // []
 * ```
 */
import { createExclusive, entriesOf, peek } from "../fs/files.ts";
import { isInside } from "../fs/real_path.ts";
import { quickHash } from "../util/hash.ts";
import { join } from "../util/path.ts";
import { installs } from "./installs.ts";
import type { Project } from "./project.ts";

const FOLDER = "holders";
/** Each file is this version, and then the folder of a project's records. */
const HEAD = "1\t";

export function noteHolder({ state }: Project, path: string): void {
  const { home } = installs;
  if (home && isInside(path, home)) createExclusive(join(home, FOLDER, quickHash(state)), HEAD + state);
}

/** The project with the records of each other one that has held a change to the user's install. */
export function holdersBesides(project: Project): Project[] {
  const folder = installs.home && join(installs.home, FOLDER);
  return (folder ? entriesOf(folder) : []).map(({ name }) => peek(join(folder!, name)) ?? "")
    .filter((text) => text.startsWith(HEAD) && text !== HEAD + project.state)
    .map((text) => ({ ...project, state: text.slice(HEAD.length) }));
}
