/** Copies, stored by content. They are gzip files with no ending, so that no clean-up picks them. They are compressed, which also keeps a search of `.git` from printing their lines. */
import type { Buffer } from "node:buffer";
import { readFileSync, readlinkSync } from "node:fs";
import { createRequire } from "node:module";
import process from "node:process";
import type * as Zlib from "node:zlib";
import { exists, readBytes } from "#kit/fs/files.ts";
import type { Repository } from "#kit/git/repository.ts";
import { sha256 } from "#kit/util/hash.ts";
import { pathIn, writeIn } from "./folder.ts";

const zlib = (): typeof Zlib => createRequire(process.execPath)("node:zlib");

export const isLinkMode = (mode: number): boolean => (mode & 0o170000) === 0o120000;

/** A file's bytes, or a link's target. */
export const contentAt = (path: string, mode: number): Buffer =>
  isLinkMode(mode) ? readlinkSync(path, "buffer") : readFileSync(path);

const blobPath = (repository: Repository, hash: string): string => pathIn(repository, "blobs", hash);

export function storeBlob(repository: Repository, content: Buffer): string {
  const hash = sha256(content);
  if (!exists(blobPath(repository, hash))) {
    writeIn(repository, "blobs", hash, zlib().gzipSync(content, { level: 1 }));
  }
  return hash;
}

/** Undefined when the copy is gone or damaged. */
export function readBlob(repository: Repository, hash: string): Buffer | undefined {
  try {
    const content = zlib().gunzipSync(readBytes(blobPath(repository, hash))!);
    return sha256(content) === hash ? content : undefined;
  } catch {
    return undefined;
  }
}
