/**
 * Changes one value in a JSON or JSONC file's text, and leaves the rest as its owner wrote it.
 *
 * ```ts
 * setJson('{ "a": 1 }', ["b"], 2);
 * ```
 */
import { applyEdits, modify } from "jsonc-parser";
import { readBytes, replaceFile, statOf } from "./files.ts";
import { physical } from "./places.ts";

/** `undefined` removes the value; the index -1 appends to a list. */
export function setJson(text: string, path: (string | number)[], value: unknown): string {
  const bom = text[0] === "\ufeff" ? "\ufeff" : "";
  const body = text.slice(bom.length).trim() === "" ? "{}\n" : text.slice(bom.length);
  const indent = /^[ \t]+(?=")/m.exec(body)?.[0] ?? "  ";
  const formattingOptions = {
    insertSpaces: indent[0] === " ",
    tabSize: indent.length,
    eol: body.includes("\r\n") ? "\r\n" : "\n",
  };
  return bom + applyEdits(body, modify(body, path, value, { formattingOptions }));
}

/** A user's file with its byte order mark still on; "" when there is none. */
export function usersText(path: string): string {
  return readBytes(path)?.toString("utf8") ?? "";
}

/** Replaces a user's file, keeping its mode and any link to it. */
export function rewrite(path: string, text: string): void {
  replaceFile(physical(path), text, statOf(path)?.mode);
}
