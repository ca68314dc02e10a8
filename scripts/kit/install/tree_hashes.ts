/**
 * Hashes for manifests, and the comparison of a tree with one.
 *
 * ```ts
 * driftOf(root, manifest.files, installedFiles(root)); // []
 * ```
 */
import { filesBelow, isFolder, readBytes, statOf } from "../fs/files.ts";
import { committedFiles, git } from "../git/process.ts";
import { LAYOUT, layoutAt } from "../project/layout.ts";
import { messageOf, Refusal } from "../util/errors.ts";
import { contentHash, sha256 } from "../util/hash.ts";
import { join } from "../util/path.ts";
import { isUnlisted, type Manifest } from "./manifest.ts";

/** What the build reads, and so what the source checkout's manifest covers. */
export const SOURCE_PATHS = [LAYOUT.code, "plugins", "scripts", "package.json", "deno.json"];
export const SOURCE_MANIFEST = "dist/source-manifest.json";

export interface Drift {
  path: string;
  kind: "changed" | "missing" | "added" | "unreadable";
  cause?: string;
}

export function installedFiles(root: string): string[] {
  return filesBelow(layoutAt(root).code, (path) => isUnlisted(`${LAYOUT.code}/${path}`)).map((path) =>
    `${LAYOUT.code}/${path}`
  );
}

export function driftOf(root: string, expected: Record<string, string>, present: string[]): Drift[] {
  return [...new Set([...Object.keys(expected), ...present])].sort().flatMap((path): Drift[] => {
    if (!Object.hasOwn(expected, path)) return [{ path, kind: "added" }];
    if (statOf(join(root, path), false)?.isFile() === false) return [{ path, kind: "changed" }];
    try {
      const bytes = readBytes(join(root, path));
      return !bytes
        ? [{ path, kind: "missing" }]
        : contentHash(bytes) === expected[path]
        ? []
        : [{ path, kind: "changed" }];
    } catch (error) {
      return [{ path, kind: "unreadable", cause: messageOf(error) }];
    }
  });
}

/** One hash for an installed package. Its `bin/` is left out: esbuild's installer rewrites that for each platform. */
export function packageHash(folder: string): string {
  const files = filesBelow(folder, (path) => path === "bin" || path === "node_modules");
  return sha256(files.map((path) => `${path}\0${contentHash(readBytes(join(folder, path))!)}\n`).join(""));
}

/** How the packages of an install in source form depart from its manifest. */
export function packageDrift(root: string, { packages = {} }: Manifest): Drift[] {
  return Object.entries(packages).flatMap(([name, hash]): Drift[] => {
    const path = `${LAYOUT.code}/node_modules/${name}`;
    if (!isFolder(join(root, path))) {
      return [{ path, kind: "missing", cause: `run npm install --prefix ${LAYOUT.code}` }];
    }
    const cause = `delete it and run npm install --prefix ${LAYOUT.code}`;
    return packageHash(join(root, path)) === hash ? [] : [{ path, kind: "changed", cause }];
  });
}

export interface SourceManifest {
  version: 1;
  commit: string;
  files: Record<string, string>;
}

/** Made from the last commit and never from the working tree, so that a rebuild cannot bless an edit. */
export function committedManifest(root: string): SourceManifest {
  const commit = git(root, ["rev-parse", "-q", "--verify", "HEAD"])?.trim();
  const listed = commit && git(root, ["ls-tree", "-r", "-z", "--name-only", "HEAD", "--", ...SOURCE_PATHS]);
  if (!listed) throw new Refusal(`${root} has no committed source to check against`);
  const files = committedFiles(root, listed.split("\0").filter(Boolean));
  return {
    version: 1,
    commit,
    files: Object.fromEntries([...files].map(([path, bytes]) => [path, contentHash(bytes)])),
  };
}
