/**
 * The installer's own copy of what it installed, kept under `state/` by hash, from which `repair` restores.
 *
 * ```ts
 * pristineBytes(project, manifest.files["harness/riegel"]);
 * ```
 */
import type { Buffer } from "node:buffer";
import { cpSync } from "node:fs";
import { entriesOf, readBytes, removeFile, replaceFile } from "./files.ts";
import { contentHash } from "./hash.ts";
import { join } from "./path.ts";
import { openState, type Project, treeKey } from "./project.ts";

const folderOf = (project: Project): string => join("pristine", treeKey(project));

/** Replaces the copy with these files. */
export function keepPristine(project: Project, files: Buffer[], manifest: Buffer): void {
  const folder = openState(project, folderOf(project));
  const wanted = new Map([...files.map((bytes) => [contentHash(bytes), bytes] as const), ["manifest", manifest]]);
  for (const [name, bytes] of wanted) {
    if (!readBytes(join(folder, name))?.equals(bytes)) replaceFile(join(folder, name), bytes);
  }
  for (const { name } of entriesOf(folder)) if (!wanted.has(name)) removeFile(join(folder, name));
}

/** `name` is a hash, or "manifest". */
export function pristineBytes(project: Project, name: string): Buffer | undefined {
  return readBytes(join(project.state, folderOf(project), name));
}

/** Keeps a copy of a file that is about to be replaced. Returns the folder that it went to. */
export function keepDisplaced(project: Project, path: string, batch: string): string {
  const folder = openState(project, join("displaced", batch));
  // The ending keeps the project's tools from taking it for code.
  cpSync(join(project.root, path), join(folder, `${path}.kept`), { recursive: true, verbatimSymlinks: true });
  return folder;
}
