/** A manifest cannot vouch for itself: it counts only if the installer wrote it or it is committed. */
import type { Buffer } from "node:buffer";
import { readBytes } from "#kit/files.ts";
import { committedBytes } from "#kit/git_process.ts";
import { contentHash } from "#kit/hash.ts";
import { join } from "#kit/path.ts";
import { pristineBytes } from "#kit/pristine.ts";
import { MANIFEST, type Project } from "#kit/project.ts";

/** The manifests to believe, the committed one first, and whether the one on disk is among them. */
export function trustedManifests(project: Project): { trusted: Buffer[]; intact: boolean } {
  const committed = project.repository && committedBytes(project.root, MANIFEST);
  const trusted = [committed, pristineBytes(project, "manifest")].filter((bytes): bytes is Buffer => !!bytes);
  const present = readBytes(join(project.root, MANIFEST));
  const intact = !!present &&
    (trusted.length === 0 || trusted.some((bytes) => contentHash(bytes) === contentHash(present)));
  return { trusted, intact };
}
