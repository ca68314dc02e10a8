/** What each ecosystem offers the audit, and what their readers share. */
import type { Environment } from "#kit/fs/real_path.ts";
import { messageOf } from "#kit/util/errors.ts";
import { basename } from "#kit/util/path.ts";
import type { Repo } from "../languages/repo.ts";

export interface Registry {
  url: string;
  /** Sent to this registry's origin alone. */
  authorization?: string;
  /** From the user's own settings. Without one, the environment's is used. */
  proxy?: string;
}

export interface Dependency {
  /** As the registry knows it. */
  name: string;
  file: string;
  line: number;
  /** The versions that it asks for, as they are written. */
  range?: string;
  /** Absent for a private package, whose name is sent nowhere. */
  registry?: Registry;
  /** Why "not found" would prove nothing. */
  doubt?: string;
}

export interface ManifestContents {
  repo: Repo;
  env: Environment;
  /** From `--registry`. */
  given?: string;
}

export interface Versions {
  /** Those that an answer lists. */
  listed(body: string): string[];
  /** Undefined for a range that a list of versions cannot settle. */
  satisfies(versions: string[], range: string): boolean | undefined;
  /** A second address, which answers for the range's lowest version. */
  address(base: string, name: string, range: string): string;
}

export interface Ecosystem {
  /** As in `--registry`. */
  id: string;
  publicUrl: string;
  /** A name that every full mirror has. */
  control: string;
  validName: RegExp;
  /** What the target manifests take from a registry. */
  read(reading: ManifestContents): Dependency[];
  /** Two different addresses that both answer for a name that exists. */
  addresses(base: string, name: string): [string, string];
  accept: string;
  /** How many releases an answer lists; undefined when it is not this kind of registry's answer. */
  releases(body: string): number | undefined;
  versions?: Versions;
  normal(name: string): string;
  /** Most used first. */
  popular(): string[] | Promise<string[]>;
}

export type Table = Record<string, unknown>;

export const tableOf = (value: unknown, ...path: string[]): Table => {
  const table = typeof value === "object" && value !== null && !Array.isArray(value) ? value as Table : {};
  return path.length ? tableOf(table[path[0]], ...path.slice(1)) : table;
};
export const listOf = (value: unknown): unknown[] => Array.isArray(value) ? value : [];
export const stringOf = (value: unknown): string | undefined => typeof value === "string" ? value : undefined;
export const words = (text: string): string[] => text.trim().split(/\s+/);
export const inFolder = (folder: string, name: string): string => folder === "." ? name : `${folder}/${name}`;
export const named = (files: string[], pattern: RegExp): string[] =>
  files.filter((file) => pattern.test(basename(file)));

/** Computes once for each repository. */
export function perRepo<T>(make: (repo: Repo) => T): (repo: Repo) => T {
  const made = new WeakMap<Repo, T>();
  return (repo) => made.get(repo) ?? made.set(repo, make(repo)).get(repo)!;
}

/** A file that does not parse is listed as unchecked, by the error's first line: the rest may quote a secret. */
export function parsed<T>(repo: Repo, file: string, parse: (text: string) => T): T | undefined {
  const text = repo.text(file);
  try {
    return text === undefined ? undefined : parse(text);
  } catch (error) {
    const { line } = error as { line?: number };
    return repo.unchecked(file, `it does not parse: ${line ? `line ${line}: ` : ""}${messageOf(error).split("\n")[0]}`);
  }
}

/** Gives the line of an offset. */
export function lineFinder(text: string): (offset: number) => number {
  const ends = [...text.matchAll(/\n/g)].map(({ index }) => index);
  return (offset) => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ends[middle] < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}

export function jsonOf(body: string): Table {
  try {
    return tableOf(JSON.parse(body));
  } catch {
    return {};
  }
}
