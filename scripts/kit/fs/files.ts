/**
 * The file operations that scripts talk through: tolerant reads, exclusive create, replace by rename, append.
 *
 * ```ts
 * if (createExclusive(join(root, "report.lock"), "me")) replaceFile(join(root, "report.txt"), "text");
 * ```
 */
import { Buffer } from "node:buffer";
import {
  closeSync,
  type Dirent,
  existsSync,
  fstatSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  type Stats,
  statSync,
  unlinkSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import process from "node:process";
import { errorCode } from "../util/errors.ts";
import { dirname, join } from "../util/path.ts";
import { stampOf } from "./file_stamp.ts";

const ABSENT = ["ENOENT", "ENOTDIR"];
const FILE_TYPE = 0o170000;
const REGULAR_FILE = 0o100000;

/** What is at `path`, or undefined when nothing can be seen there. */
export function statOf(path: string, followLink = true): Stats | undefined {
  try {
    return (followLink ? statSync : lstatSync)(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Much cheaper than `statOf`, where only this is asked. */
export function exists(path: string): boolean {
  return existsSync(path);
}

export function isFolder(path: string): boolean {
  return statOf(path)?.isDirectory() ?? false;
}

/** Decodes text as editors save it: UTF-8 with or without a byte order mark, or UTF-16 with one. */
export function decode(bytes: Buffer): string {
  const even = (): Buffer => Buffer.from(bytes.subarray(2, bytes.length - bytes.length % 2));
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return even().toString("utf16le");
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return even().swap16().toString("utf16le");
  return bytes.toString("utf8", bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0);
}

function readChecked<T>(path: string, maxBytes: number, read: () => T): T | undefined {
  try {
    // A stamp is quicker, and a stat says why there is none.
    const stat = stampOf(path) ?? statSync(path, { throwIfNoEntry: false });
    if (!stat) return undefined;
    if ((stat.mode & FILE_TYPE) !== REGULAR_FILE) throw new Error(`${path} is not a regular file`);
    if (stat.size > maxBytes) throw new Error(`${path} is larger than the limit of ${maxBytes} bytes`);
    return read();
  } catch (error) {
    if (ABSENT.includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}

/** Undefined when the file is absent. One that is unreadable, special or over `maxBytes` throws: unknown is not empty. */
export function readBytes(path: string, maxBytes = Infinity): Buffer | undefined {
  return readChecked(path, maxBytes, () => readFileSync(path));
}

export function readText(path: string, maxBytes = Infinity): string | undefined {
  return readChecked(path, maxBytes, () => {
    // Node has a much quicker path for UTF-8, so bytes are read only where a mark may stand at the start.
    const text = readFileSync(path, "utf8");
    return text[0] === "\ufeff" || text[0] === "\ufffd" ? decode(readFileSync(path)) : text;
  });
}

/** What stands on a line before a comment starts. A mark inside quotes starts none. */
const BEFORE_COMMENT = /^(?:"(?:[^"\\]|\\.)*"|[^"])*?(?:\/\/|\/\*(?!.*\*\/)|(?<!\S)#)|^\s*\*/;

/**
 * For settings, where a misread name would match nothing: throws for a file that is saved in another encoding.
 * A comment may hold any bytes.
 */
export function readValidText(path: string, maxBytes = Infinity): string | undefined {
  const text = readText(path, maxBytes);
  if (!text || !/[\0\ufffd]/.test(text)) return text;
  const isMisread = (line: string): boolean =>
    /[\0\ufffd]/.test(BEFORE_COMMENT.exec(line = line.replace(/(?<=^|\s)\/\*[^"]*?\*\//g, ""))?.[0] ?? line);
  const line = text.split("\n").findIndex(isMisread) + 1;
  // The file may really hold the replacement character.
  if (line === 0 || (!text.includes("\0") && readFileSync(path).includes(Buffer.from(text)))) return text;
  throw new Error(`line ${line} is not valid UTF-8 text; save the file as UTF-8`);
}

/** A look at a file that only sharpens a verdict: undefined whenever it cannot be had. */
export function peek(path: string, maxBytes = 2 ** 21): string | undefined {
  try {
    return readText(path, maxBytes);
  } catch {
    return undefined;
  }
}

/** A folder's entries; none when it is absent or closed to us. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Every file and link below `folder`, relative to it and sorted. Links are not followed. */
export function filesBelow(folder: string, skip: (relative: string) => boolean = () => false): string[] {
  const found: string[] = [];
  const visit = (prefix: string): void => {
    for (const entry of entriesOf(`${folder}/${prefix}`)) {
      const name = prefix + entry.name;
      if (skip(name)) continue;
      if (entry.isDirectory()) visit(`${name}/`);
      else found.push(name);
    }
  };
  visit("");
  return found.sort();
}

/** Writes `data` beside `path`, and hands that file to `publish`. */
function viaTemporary(path: string, data: string | Buffer, mode: number | undefined, publish: (t: string) => void) {
  const temporary = join(dirname(path), `.riegel-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  if (!exists(dirname(path))) mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(temporary, data, { encoding: "utf8", mode });
    publish(temporary);
  } finally {
    if (exists(temporary)) removeFile(temporary);
  }
}

/** Readers see the old file or the new one, never a part. */
export function replaceFile(path: string, data: string | Buffer, mode?: number): void {
  viaTemporary(path, data, mode, (temporary) => renameSync(temporary, path));
}

/** Creates the file whole or not at all. False when it exists: of racing callers exactly one gets true. */
export function createExclusive(path: string, data: string): boolean {
  try {
    viaTemporary(path, data, undefined, (temporary) => linkSync(temporary, path));
    return true;
  } catch (error) {
    // Making the folder fails with this code too, where a file is in its way.
    if (errorCode(error) === "EEXIST" && (error as { syscall?: string }).syscall !== "mkdir") return false;
    throw error;
  }
}

export function removeFile(path: string): void {
  try {
    if (statOf(path, false)) unlinkSync(path);
  } catch (error) {
    if (!ABSENT.includes(errorCode(error) ?? "")) throw error;
  }
}

/** One write, so that concurrent records never mix. False when the file would pass `maxBytes`; throws when cut short. */
export function appendLine(path: string, line: string, maxBytes = Infinity): boolean {
  const file = openSync(path, "a+");
  try {
    const { size } = fstatSync(file);
    const last = new Uint8Array([10]);
    if (size > 0) readSync(file, last, 0, 1, size - 1);
    // A torn line must not swallow this record too.
    const text = `${last[0] === 10 ? "" : "\n"}${line}\n`;
    const length = Buffer.byteLength(text);
    if (size > 0 && size + length > maxBytes) return false;
    if (writeSync(file, text) < length) throw new Error("the disk took only part of the record");
    return true;
  } finally {
    closeSync(file);
  }
}
