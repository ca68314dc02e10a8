/**
 * The last accepted version of each guarded file, which holds for every agent and work tree. One record is a line with
 * the version, the file's state and the kind of body, followed by that body.
 *
 * ```ts
 * acceptFile(project, join(root, "a.txt"));
 * acceptedOf(project, join(root, "a.txt"))?.content?.toString(); // "a\n"
 * ```
 */
import { Buffer } from "node:buffer";
import { readBytes, replaceFile } from "../fs/files.ts";
import { contentHash } from "../util/hash.ts";
import { basename } from "../util/path.ts";
import { mask } from "../util/secrets.ts";
import { contentOf, fileKey } from "./file_state.ts";
import { LAYOUT } from "./layout.ts";
import { openState, type Project } from "./project.ts";
import { type Retention, retention } from "./records.ts";

export const ACCEPTED_FILES: Retention = retention("accepted", { days: 365, count: 20_000 });
const MAX_KEPT_BYTES = 2 ** 20;

export interface Accepted {
  state: string;
  /** The file itself, unless it is large or may hold a secret. */
  content?: Buffer;
  /** What stands in for a host's settings file. */
  summary?: string;
}

const recordOf = (project: Project, path: string): string =>
  `${project.state}/${ACCEPTED_FILES.folder}/${fileKey(project.state, path)}`;

/** Undefined when there is none or its first line is damaged. `isIntact` checks the rest. */
export function acceptedOf(project: Project, path: string): Accepted | undefined {
  const bytes = readBytes(recordOf(project, path));
  const end = bytes?.indexOf(10) ?? -1;
  const [version, state, kind] = bytes?.toString("utf8", 0, Math.max(end, 0)).split("\t") ?? [];
  if (version !== "1" || !kind) return undefined;
  const body = bytes!.subarray(end + 1);
  return { state, content: kind === "content" ? body : undefined, summary: kind === "summary" ? `${body}` : undefined };
}

export function isIntact({ state, content }: Accepted): boolean {
  return !content || contentHash(content) === state;
}

export function storeAccepted(project: Project, path: string, { state, content, summary }: Accepted): void {
  const kept = content && content.length <= MAX_KEPT_BYTES && mayBeCopied(path, content) ? content : undefined;
  const head = `1\t${state}\t${summary ? "summary" : kept ? "content" : "none"}\n`;
  openState(project, ACCEPTED_FILES.folder);
  replaceFile(
    recordOf(project, path),
    Buffer.concat([Buffer.from(head + (summary ?? "")), ...summary || !kept ? [] : [kept]]),
  );
}

/** Riegel's own settings must be copied, as guards run on the copy. Any other file may be a secret. */
function mayBeCopied(path: string, content: Buffer): boolean {
  if (path.includes(`/${LAYOUT.settings}/`)) return true;
  const text = content.toString();
  return !/(?:^|\.)env(?:\.|$)/.test(basename(path)) && mask(text) === text;
}

/** For what a human's verb has just written. */
export function acceptFile(project: Project, path: string): void {
  const { state, bytes } = contentOf(path);
  storeAccepted(project, path, { state, content: bytes });
}
