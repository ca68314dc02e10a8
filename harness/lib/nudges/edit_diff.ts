/** The lines that an edit adds to a file and removes from it, and what kind of file it is. */

export interface FileDiff {
  /** Absolute. */
  path: string;
  /** From the root of its work tree. */
  name: string;
  /** Undefined for a new file and for a deleted one. For a single edit, only the edited part. */
  before?: string;
  after?: string;
  /** Trimmed. A line that has only moved within the file is in neither. */
  added: string[];
  removed: string[];
  /** The index of the last note that names it. */
  note: number;
}

/** Longer lines are data or minified code, and would make the patterns slow. */
const MAX_LINE_LENGTH = 400;

export const isCode = (name: string): boolean =>
  /\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kts?|swift|scala|cs|cc?|cpp|h|hpp|php|exs?|dart|vue|svelte|sh)$/.test(name) &&
  !isSample(name);
export const isSample = (name: string): boolean =>
  /(?:^|\/)(?:_*fixtures?_*|testdata|__snapshots__|templates?|examples?|vendor|third_party|node_modules)\//.test(name);
export const isTest = (name: string): boolean =>
  /(?:^|\/)(?:_*tests?_*|spec|e2e)\/|(?:^|\/)test_[^/]*$|(?:[._-](?:self)?(?:test|spec)|[a-z]Tests?)\.\w+$/.test(name);

/** The line with the text of its strings left out. */
export const unquoted = (line: string): string => line.replace(/(["'`])(?:\\.|(?!\1)[^\\])*\1/g, '""');

export const linesOf = (text = ""): string[] =>
  text.split("\n").map((line) => line.trim().slice(0, MAX_LINE_LENGTH)).filter(Boolean);

/** Those of `lines` that `others` does not match one for one. */
export function without(lines: string[], others: string[], key = (line: string): string => line): string[] {
  const left = new Map<string, number>();
  for (const other of others) left.set(other, (left.get(other) ?? 0) + 1);
  return lines.filter((line) => {
    const count = left.get(key(line));
    if (count) left.set(key(line), count - 1);
    return !count;
  });
}

/** The first change that adds such a line, if the changes add more of them than they remove: moving one is not adding. */
export function gaining(changes: FileDiff[], test: (line: string) => boolean): FileDiff | undefined {
  const gains = changes.map(({ added, removed }) => added.filter(test).length - removed.filter(test).length);
  return gains.reduce((sum, gain) => sum + gain, 0) > 0 ? changes[gains.findIndex((gain) => gain > 0)] : undefined;
}

export function fileDiffOf(path: string, name: string, before?: string, after?: string, note = -1): FileDiff {
  const [old, now] = [linesOf(before), linesOf(after)];
  return { path, name, before, after, added: without(now, old), removed: without(old, now), note };
}
