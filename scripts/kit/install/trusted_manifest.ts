/**
 * A manifest cannot vouch for itself: it counts only if the installer wrote it or it is committed.
 *
 * ```ts
 * const { trusted, intact } = trustedManifests(project);
 * ```
 */
import type { Buffer } from "node:buffer";
import { readBytes, statOf } from "../fs/files.ts";
import { committedBytes } from "../git/process.ts";
import { LAYOUT, layoutAt } from "../project/layout.ts";
import type { Project } from "../project/project.ts";
import { contentHash } from "../util/hash.ts";
import { parseManifest } from "./manifest.ts";
import { restoreCopyManifests } from "./restore_copy.ts";
import { driftOf, installedFiles } from "./tree_hashes.ts";

function distance(root: string, manifest: Buffer): number {
  try {
    return driftOf(root, parseManifest(manifest.toString()).files, installedFiles(root)).length;
  } catch {
    return Number.MAX_SAFE_INTEGER;
  }
}

/**
 * The manifests to believe, and whether the one on disk is among them. If it is not, the one closest to the files comes
 * first: the committed one is behind after an upgrade, and the installer's after a pull.
 */
export function trustedManifests(project: Project): { trusted: Buffer[]; intact: boolean } {
  const { root, repository } = project;
  const committed = repository && committedBytes(root, LAYOUT.manifest);
  const trusted = [...committed ? [committed] : [], ...restoreCopyManifests(project)];
  const present = statOf(layoutAt(root).manifest)?.isFile() ? readBytes(layoutAt(root).manifest) : undefined;
  const intact = !!present &&
    (trusted.length === 0 || trusted.some((bytes) => contentHash(bytes) === contentHash(present)));
  return { trusted: intact ? trusted : trusted.sort((a, b) => distance(root, a) - distance(root, b)), intact };
}
