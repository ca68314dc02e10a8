/** Reads a TOML manifest, and finds the lines that its parser does not keep. */
import { parse } from "smol-toml";
import type { Repo } from "../languages/repo.ts";
import { lineFinder, parsed, type Table } from "./ecosystem.ts";

export interface Toml {
  data: Table;
  /** The line of a key or a string, at or below `path`. */
  lineOf(path: string[], token: string): number;
}

const TOKEN = /#.*|"""[^]*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[\w-]+|[[\]{}=\n]/g;

function unquoted(token: string): string {
  return /^["']/.test(token) ? String(parse(`a = ${token}`).a) : token;
}

function placesIn(text: string): Map<string, { path: string[]; line: number }[]> {
  const places = new Map<string, { path: string[]; line: number }[]>();
  const lineAt = lineFinder(text);
  let [header, path, depth, inValue, inHeader] = [[] as string[], [] as string[], 0, false, false];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === "\n") {
      if (depth > 0) continue;
      if (inHeader) header = path;
      [path, inValue, inHeader] = [header, false, false];
    } else if (token === "[" || token === "{") {
      depth++;
      if (!inValue) [path, inHeader] = [[], true];
    } else if (token === "]" || token === "}") depth--;
    else if (token === "=") inValue = true;
    else if (token[0] !== "#") {
      const word = unquoted(token);
      if (!inValue) path = [...path, word];
      (places.get(word) ?? places.set(word, []).get(word)!).push({ path, line: lineAt(index) });
    }
  }
  return places;
}

export function readToml(repo: Repo, file: string): Toml | undefined {
  return parsed(repo, file, (text) => {
    let places: ReturnType<typeof placesIn> | undefined;
    return {
      data: parse(text),
      lineOf(wanted: string[], token: string): number {
        const all = (places ??= placesIn(text)).get(token) ?? [];
        const shared = all.filter(({ path }) => wanted.every((key, index) => (path[index] ?? key) === key));
        return (shared.find(({ path }) => path.length >= wanted.length) ?? shared[0] ?? all[0])?.line ?? 1;
      },
    };
  });
}
