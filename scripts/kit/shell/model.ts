/** What the shell reader reports, and what a program's entry in its tables may say. */

// Words are plain strings. Unicode noncharacters, which the reader strips from its input, mark what is not known.

/** Stands for text that cannot be known before the command runs. */
export const UNKNOWN = "\uffff";
/** Stands for a variable that nothing is seen to set, and that is therefore probably empty. */
export const UNSET = "\ufffe";
/** Stands before and after the number of a selection, which is a set of files such as `find` would print. */
export const SELECTED = "\ufdd0";
export const MARKS = /[\uffff\ufffe]|\ufdd0\d*\ufdd0?/g;
/** The placeholder for the random name that `mktemp` prints. */
export const MKTEMP = "mktemp.XXXXXX";

export function isKnown(word: string): boolean {
  return !word.includes(UNKNOWN) && !word.includes(UNSET) && !word.includes(SELECTED);
}

/** A word as people should see it, with `…` for what is unknown. */
export function shown(word: string): string {
  return word.replace(MARKS, "…");
}

/** One program that the command starts. A wrapper and the program behind it are one run each. */
export interface Run {
  /** The program's bare name. */
  program: string;
  /** The program as typed. */
  path: string;
  args: string[];
  cwd: string;
  /** The variables that the command itself exports to it. */
  env: Record<string, string>;
  stdin: string | undefined;
  /** `none`: it changes nothing beyond its listed accesses. `other`: it does, in a known way. `opaque`: we cannot tell. */
  effect: "none" | "other" | "opaque";
}

/** Chooses among the entries below a folder; `relative` is "" for the folder itself. */
export type Picker = (relative: string, isFolder: boolean) => boolean;

export interface AccessDetail {
  /** The access includes everything below the path. */
  tree?: boolean;
  /** Limits the access to the entries at or below the path that this accepts. */
  pick?: Picker;
  /** It may overwrite anything below the path, as an unpacked archive does. */
  blind?: boolean;
  /** A link at the path is itself the target, and is not followed. */
  keepsLink?: boolean;
  /** The access changes no content: it sets a mode or times, or makes a folder. */
  metadata?: boolean;
  /** The deletion is part of a move, so the content is not lost. */
  moved?: boolean;
  /** Where the content goes, for a read that only copies. */
  copiedTo?: string;
  /** The text that is written, as far as it is known. */
  content?: string;
  /** The written text is some unknown part of `content`, as when `content` is a sed script. */
  inexact?: boolean;
  /** The text that `content` takes the place of. */
  displaced?: string;
  /** For an edit that changes only some files: whether it would change one with this text. */
  affects?: (text: string) => boolean;
  /** What is read goes into the environment, and is not printed. */
  loaded?: boolean;
  /** Of each `NAME=value` line that is read, only the name is printed. */
  namesOnly?: boolean;
  /** `content` becomes the whole file. */
  replaces?: boolean;
}

/** Something that a tool call does to a path. The path is absolute unless its beginning is unknown. */
export interface Access extends AccessDetail {
  kind: "read" | "write" | "delete";
  path: string;
  /** The program or tool that does it. */
  by: string;
  /** In a shell call, how many runs have started when this access happens. */
  step?: number;
}

export interface Shell {
  runs: Run[];
  accesses: Access[];
  /** What the reader could not work out, in words. */
  unknown: string[];
}

export interface Launch {
  cwd?: string;
  env?: Record<string, string>;
  /** The standard input of what is started. With null it gets none. */
  stdin?: string | null;
}

/** What a table entry calls to report the effects of one run. It passes paths as they were typed. */
export interface RunRecorder {
  read(path: string, detail?: AccessDetail): void;
  write(path: string, detail?: AccessDetail): void;
  remove(path: string, detail?: AccessDetail): void;
  link(path: string, target: string): void;
  /** It starts another program. Returns that one's output. */
  run(argv: string[], launch?: Launch): string;
  /** It runs shell code, with `$0`, `$1`... from `args`. Returns the output. */
  script(code: string, launch?: Launch & { args?: string[] }): string;
  /** Returns a placeholder word for all entries below `root` that `pick` accepts. */
  select(root: string, pick: Picker): string;
  /** Looks up a placeholder that `select` has returned. */
  selection(word: string): { root: string; pick: Picker } | undefined;
  /** What an earlier part of the same command wrote to a file. */
  written(path: string): string | undefined;
  /** Whether the path is a folder, or becomes one earlier in the command. */
  isFolder(path: string): boolean;
  resolve(path: string): string;
  /** It may do things that we cannot see. */
  opaque(why?: string): void;
  readonly home: string;
}

/** Reports what a run does, and returns its output where that is known. */
export type Program = (run: Run, does: RunRecorder) => string | void;
/** Keys are program names, several to a key when separated by spaces. */
export type ProgramTable = Record<string, Program>;

/** How deeply commands, substitutions and expressions may nest. */
export const MAX_NESTING = 64;

/** The command is past one of the reader's limits. */
export class TooComplex extends Error {}
