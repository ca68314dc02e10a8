/**
 * Changes one value in a JSON or JSONC file's text, and leaves every other byte as its owner wrote it.
 * jsonc-parser's own `modify` also reformats the neighbouring lines, so that removing a value would not undo adding it.
 *
 * ```ts
 * JSON.parse(setJson('{ "a": 1 }', ["b"], 2)); // { a: 1, b: 2 }
 * ```
 */
import { isUtf8 } from "node:buffer";
import { chmodSync } from "node:fs";
import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import { readBytes, replaceFile, statOf } from "../fs/files.ts";
import { realPath } from "../fs/real_path.ts";
import { Refusal } from "../util/errors.ts";

/** Formatters keep a list of plain values on one line while it fits. */
const LINE_WIDTH = 80;
const TAB_WIDTH = 2;

interface Layout {
  /** One level of indentation. */
  unit: string;
  eol: string;
  width: number;
}

const endOf = (node: Node): number => node.offset + node.length;
const lineBefore = (text: string, at: number): string => text.slice(text.lastIndexOf("\n", at) + 1, at);
const indentAt = (text: string, at: number): string => /^[ \t]*/.exec(lineBefore(text, at))![0];
const isOnOneLine = (text: string, node: Node): boolean => !text.slice(node.offset, endOf(node)).includes("\n");

/** `lead` is what stands before the value on its line. */
function spread(value: unknown, lead: string, layout: Layout): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const isList = Array.isArray(value);
  const entries = Object.entries(value).filter(([, each]) => each !== undefined);
  if (entries.length === 0) return isList ? "[]" : "{}";
  if (isList && value.every((each) => typeof each !== "object")) {
    const line = `[${value.map((each) => JSON.stringify(each)).join(", ")}]`;
    if ((lead + line).replaceAll("\t", " ".repeat(TAB_WIDTH)).length <= layout.width) return line;
  }
  const indent = indentAt(lead, lead.length);
  const lines = entries.map(([key, each]) => {
    const start = indent + layout.unit + (isList ? "" : `${JSON.stringify(key)}: `);
    return start + spread(each, start, layout);
  });
  return [isList ? "[" : "{", lines.join(`,${layout.eol}`), indent + (isList ? "]" : "}")].join(layout.eol);
}

function appended(text: string, parent: Node, key: string | number, value: unknown, layout: Layout): string {
  const label = parent.type === "object" ? `${JSON.stringify(key)}: ` : "";
  const last = parent.children!.at(-1);
  const at = last ? endOf(last) : parent.offset + 1;
  const insert = (added: string): string => text.slice(0, at) + added + text.slice(at);
  if (last && isOnOneLine(text, parent)) return insert(`, ${label}${JSON.stringify(value)}`);
  const outer = indentAt(text, parent.offset);
  const lead = (last ? indentAt(text, last.offset) : outer + layout.unit) + label;
  const close = isOnOneLine(text, parent) ? layout.eol + outer : "";
  return insert((last ? "," : "") + layout.eol + lead + spread(value, lead, layout) + close);
}

function without(text: string, entry: Node): string {
  const parent = entry.parent!;
  const index = parent.children!.indexOf(entry);
  const [previous, next] = [parent.children![index - 1], parent.children![index + 1]];
  const [from, to] = previous
    ? [endOf(previous), endOf(entry)]
    : next
    ? [entry.offset, next.offset]
    : [parent.offset + 1, endOf(parent) - 1];
  const gaps = text.slice(from, entry.offset) + text.slice(endOf(entry), to);
  const comments = gaps.match(/\s*(?:\/\/.*\r?\n|\/\*[^]*?\*\/)/g) ?? [];
  return text.slice(0, from) + comments.join("") + text.slice(to);
}

function edited(text: string, path: (string | number)[], value: unknown, layout: Layout): string {
  const top = parseTree(text, [], { allowTrailingComma: true })!;
  const node = findNodeAtLocation(top, path);
  if (value === undefined) return node ? without(text, node.parent!.type === "property" ? node.parent! : node) : text;
  if (node) {
    return text.slice(0, node.offset) + spread(value, lineBefore(text, node.offset), layout) + text.slice(endOf(node));
  }
  const [above, key] = [path.slice(0, -1), path.at(-1)!];
  const parent = findNodeAtLocation(top, above);
  return parent?.type === (typeof key === "number" ? "array" : "object")
    ? appended(text, parent, key, value, layout)
    : edited(text, above, typeof key === "number" ? [value] : { [key]: value }, layout);
}

/** `undefined` removes the value; the index -1 appends to a list. */
export function setJson(text: string, path: (string | number)[], value: unknown, width = LINE_WIDTH): string {
  const bom = text[0] === "\ufeff" ? "\ufeff" : "";
  const given = text.slice(bom.length);
  const body = parseTree(given) ? given : `${given.trim() && `${given.trimEnd()}\n`}{}\n`;
  const unit = /^[ \t]+(?=")/m.exec(body)?.[0] ?? "  ";
  return bom + edited(body, path, value, { unit, eol: body.includes("\r\n") ? "\r\n" : "\n", width });
}

/** A user's file with its byte order mark still on; "" when there is none. Throws if rewriting it would lose bytes. */
export function usersText(path: string): string {
  const bytes = readBytes(path);
  if (bytes && !isUtf8(bytes)) throw new Refusal("not UTF-8 text");
  return bytes?.toString("utf8") ?? "";
}

/** Writes the next text of a user's file to `destination`, with the mode that the file has. */
export function writeLike(path: string, destination: string, text: string): void {
  const mode = statOf(path)?.mode;
  replaceFile(destination, text, mode);
  // Creating a file applies the umask.
  if (mode !== undefined) chmodSync(destination, mode & 0o777);
}

/** Replaces a user's file, keeping its mode and any link to it. */
export function rewrite(path: string, text: string): void {
  writeLike(path, realPath(path), text);
}
