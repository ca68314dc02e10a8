/**
 * The installer's own copy of what it installed, kept under `state/` by hash, from which `repair` restores.
 *
 * ```ts
 * restoreCopyBytes(project, manifest.files["harness/riegel"]);
 * ```
 */
import type { Buffer } from "node:buffer";
import { cpSync } from "node:fs";
import { entriesOf, readBytes, removeFile, replaceFile } from "../fs/files.ts";
import { openState, type Project, treeKey } from "../project/project.ts";
import { type Retention, retention } from "../project/records.ts";
import { contentHash } from "../util/hash.ts";
import { join } from "../util/path.ts";

const MANIFEST_PREFIX = "manifest-";

/** What an install or a repair has replaced. */
export const DISPLACED: Retention = retention("displaced", { days: 365 });

const folderOf = (project: Project): string => join("pristine", treeKey(project));

/**
 * Adds an install that is about to be put in place, and returns the step that forgets the one before it.
 * Until then the copy vouches for both, as an interruption may leave either.
 */
export function keepRestoreCopy(project: Project, files: Buffer[], manifest: Buffer): () => void {
  const folder = openState(project, folderOf(project));
  const wanted = new Map(files.map((bytes) => [contentHash(bytes), bytes]));
  wanted.set(MANIFEST_PREFIX + contentHash(manifest), manifest);
  for (const [name, bytes] of wanted) {
    if (!readBytes(join(folder, name))?.equals(bytes)) replaceFile(join(folder, name), bytes);
  }
  return () => entriesOf(folder).forEach(({ name }) => wanted.has(name) || removeFile(join(folder, name)));
}

/** The manifests that the installer wrote here. */
export function restoreCopyManifests(project: Project): Buffer[] {
  return entriesOf(join(project.state, folderOf(project))).filter(({ name }) => name.startsWith(MANIFEST_PREFIX))
    .flatMap(({ name }) => restoreCopyBytes(project, name) ?? []);
}

/** The caller checks the bytes against the hash. */
export function restoreCopyBytes(project: Project, hash: string): Buffer | undefined {
  return readBytes(join(project.state, folderOf(project), hash));
}

/** Keeps a copy of a file that is about to be replaced. Returns the folder that it went to. */
export function keepDisplaced(project: Project, path: string, batch: string): string {
  const folder = openState(project, join(DISPLACED.folder, batch));
  // The ending keeps the project's tools from taking it for code.
  cpSync(join(project.root, path), join(folder, `${path.replaceAll("../", "__/")}.kept`), {
    recursive: true,
    verbatimSymlinks: true,
  });
  return folder;
}
