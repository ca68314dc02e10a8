/**
 * Keeps slow answers, most of them git's, for as long as the files behind them are untouched.
 *
 * ```ts
 * remembered({ name: "version", files: [], ask: () => ({ value: 1 }) }); // 1
 * ```
 */
import { stampOf } from "../fs/file_stamp.ts";
import { peek, replaceFile } from "../fs/files.ts";

const VERSION = 1;
const MAX_ANSWER_BYTES = 2 ** 25;
const MAX_ROUNDS = 3;

export interface Question<T> {
  /** All that the answer depends on besides files. It is stored, so it holds no secret. */
  name: string;
  /** The files that it is known to depend on. They need not exist. */
  files: string[];
  /** Undefined when git refuses. `files` are those that the answer has turned out to depend on too. */
  ask(): { value: T; files?: string[] } | undefined;
}

interface Kept {
  name: string;
  value: unknown;
  files: string[];
  stamps: string;
}

const known = new Map<string, Kept>();
let folder: string | undefined;

/** Until this is called, answers last only as long as the process. */
export function keepAnswersIn(cacheFolder: string | undefined): void {
  folder = cacheFolder;
}

/** FNV-1a. It names files and shows damage, and loading `node:crypto` would cost more than asking git. */
function checksum(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}

function stampsOf(files: string[]): string {
  return files.map((file) => {
    const stamp = stampOf(file);
    return stamp && `${stamp.ino}:${stamp.size}:${stamp.mtimeMs}:${stamp.ctimeMs}`;
  }).join();
}

const fileFor = (name: string): string => `${folder}/git-${VERSION}-${checksum(name)}`;

function load(name: string): Kept | undefined {
  const text = folder && peek(fileFor(name), MAX_ANSWER_BYTES);
  const kept: Kept | undefined = text && checksum(text.slice(8)) === text.slice(0, 8)
    ? JSON.parse(text.slice(8))
    : undefined;
  return kept?.name === name ? kept : undefined;
}

function save(kept: Kept): void {
  known.set(kept.name, kept);
  const text = JSON.stringify(kept);
  try {
    if (folder) replaceFile(fileFor(kept.name), checksum(text) + text, 0o600);
  } catch {
    // The cache only saves time.
  }
}

export function remembered<T>({ name, files, ask }: Question<T>): T | undefined {
  const kept = known.get(name) ?? load(name);
  if (kept && kept.stamps === stampsOf(kept.files)) return known.set(name, kept), kept.value as T;
  let watched = kept?.files ?? files;
  for (let round = 1;; round++) {
    // Stamps come first, so that a change while git runs shows. A file that only the answer names needs another round.
    const stamps = stampsOf(watched);
    const answer = ask();
    const needed = [...new Set([...files, ...answer?.files ?? []])];
    const complete = needed.every((file) => watched.includes(file));
    if (answer && complete) save({ name, value: answer.value, files: watched, stamps });
    if (!answer || complete || round === MAX_ROUNDS) return answer?.value;
    watched = needed;
  }
}
