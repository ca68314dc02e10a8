/**
 * Stands in for `@std/jsonc`, which is on JSR only. The name and signature are @std's, so a swap is one edit.
 *
 * ```ts
 * parse('{ "a": 1, } // comment'); // { a: 1 }
 * ```
 */
import { printParseErrorCode, visit } from "jsonc-parser";

export type JsonValue = { [key: string]: JsonValue | undefined } | JsonValue[] | string | number | boolean | null;

const MAX_DEPTH = 64;

/** Whether a text holds nothing but comments and white space. */
export function isBlank(text: string): boolean {
  return text.replace(/\/\/.*|\/\*[^]*?(?:\*\/|$)/g, "").trim() === "";
}

/** Throws a SyntaxError that names the line. A repeated key is an error, as its first value would silently be lost. */
export function parse(text: string): JsonValue {
  const top: JsonValue[] = [];
  const open: object[] = [top];
  let key = "";
  const fail = (what: string, line: number): never => {
    throw new SyntaxError(`line ${line + 1}: ${what}`);
  };
  const add = (value: JsonValue): void => {
    const parent = open[open.length - 1];
    if (Array.isArray(parent)) parent.push(value);
    else Object.defineProperty(parent, key, { value, enumerable: true, writable: true, configurable: true });
  };
  const begin = (value: JsonValue & object, line: number): void => {
    add(value);
    if (open.push(value) > MAX_DEPTH) fail(`nested more than ${MAX_DEPTH} levels deep`, line);
  };
  visit(text, {
    onObjectBegin: (_offset, _length, line) => begin({}, line),
    onArrayBegin: (_offset, _length, line) => begin([], line),
    onObjectEnd: () => void open.pop(),
    onArrayEnd: () => void open.pop(),
    onLiteralValue: add,
    onObjectProperty(name, _offset, _length, line): void {
      if (Object.hasOwn(open[open.length - 1], name)) fail(`the key ${JSON.stringify(name)} appears twice`, line);
      key = name;
    },
    onError: (code, _offset, _length, line) =>
      fail(printParseErrorCode(code).replace(/\B[A-Z]/g, " $&").toLowerCase(), line),
  }, { allowTrailingComma: true });
  return top[0];
}
