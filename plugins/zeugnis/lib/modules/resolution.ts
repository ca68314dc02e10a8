/** Where a specifier leads. */

export type Resolution =
  /** The files that may serve it, as a package has one for each way of loading it. */
  | { kind: "files"; files: string[]; isInstalled: boolean }
  /** Something of the runtime's own. */
  | { kind: "native"; value: unknown }
  /** A module of Python's standard library, or something in one, by its dotted name. */
  | { kind: "standard"; name: string }
  /** `path` is where it should be, without an ending. */
  | { kind: "missing"; path: string; isInstalled: boolean }
  | { kind: "not installed" | "unknown" };

export const UNKNOWN = { kind: "unknown" } as const;

/** The folders around a file, nearest first, ending with ".". */
export function foldersAround(file: string): string[] {
  const names = file.split("/").slice(0, -1);
  return [...names.map((_, index) => names.slice(0, names.length - index).join("/")), "."];
}
