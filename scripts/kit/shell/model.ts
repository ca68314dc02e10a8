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
  /** The wrapper, shell or interpreter that starts it. */
  parent?: Run;
  /** Where its standard input comes from. */
  fedBy?: Source[];
  /** Where the text of its arguments comes from. */
  builtFrom?: Source[];
  /** Its output goes into a pipe, a file or another command's words, and not straight to the agent. */
  isCaptured?: boolean;
  /** The code that an interpreter is given inline. */
  code?: string;
  /** The runs that are sure to have succeeded if this one starts. */
  after?: Successes;
}

/** A list of runs, the latest first. Lists share their tails, so a long chain of `&&` stays small. */
export interface Successes {
  run: Run;
  earlier?: Successes;
}

/** Where text comes from: a program's output, a variable that the command does not set, or a file behind `<`. */
export type Source = Run | { variable: string } | { file: string };

/** Chooses among the entries below a folder; `relative` is "" for the folder itself. */
export type Picker = (relative: string, isFolder: boolean) => boolean;

/**
 * Which files an access reaches. With none of these it reaches its path alone, and follows a link there.
 * `access_match_selftest.ts` has the table of how they combine.
 */
interface AccessExtent {
  /** It also reaches everything below the path, as `rm -r` does. With `pick`, everything below a picked folder. */
  tree?: boolean;
  /** It reaches only the entries at or below the path that this accepts, as `find -name '*.log' -delete` does. */
  pick?: Picker;
  /** It may overwrite anything below the path, and we cannot tell what, as with `tar -x`. */
  blind?: boolean;
  /** If the path is a link, it acts on the link and not on its target, as `rm` does. */
  keepsLink?: boolean;
  /** It changes no content: it sets a mode or times, or makes a folder, as `chmod`, `touch` and `mkdir` do. */
  metadata?: boolean;
}

/** What a write puts into the file. */
interface WriteDetail {
  /** The text that is written, as far as it is known. */
  content?: string;
  /** `content` becomes the whole file, as with `>`. Otherwise the file keeps some of its text, as with `>>`. */
  replaces?: boolean;
  /** The command has tested that the file is not there, as in `[ -f a ] || cp b a`. */
  ifAbsent?: boolean;
  /** The written text is some unknown part of `content`, as when `content` is a sed script. */
  inexact?: boolean;
  /** The text that an edit takes out, such as the pattern of `s/old/new/`. */
  displaced?: string;
  /** For an edit that changes only the files where its pattern occurs: whether it would change one with this text. */
  affects?: (text: string) => boolean;
}

/** Where the text of a read goes. With none of these, the agent may see all of it. */
interface ReadDetail {
  /** It is copied to this path, as by `cp`. */
  copiedTo?: string;
  /** It goes into the environment and is not printed, as with `source .env`. */
  loaded?: boolean;
  /** Of each `NAME=value` line only the name is printed, as with `cut -d= -f1`. */
  namesOnly?: boolean;
  /** It prints only the lines that `matches` accepts, and below a folder only from the files that `opens` does. */
  search?: {
    opens(relative: string): boolean;
    matches(line: string): boolean;
    hasContext?: boolean;
    skipsIgnored?: boolean;
  };
}

interface DeleteDetail {
  /** The content is not lost, as it is moved, packed or put in the trash. */
  moved?: boolean;
}

/** The extent decides which paths match. The rest is for the guard that has found a match. */
export interface AccessDetail extends AccessExtent, WriteDetail, ReadDetail, DeleteDetail {}

/** Something that a tool call does to a path. The path is absolute unless its beginning is unknown. */
export interface Access extends AccessDetail {
  kind: "read" | "write" | "delete";
  path: string;
  /** The program or tool that does it. */
  by: string;
  /** In a shell call, how many runs have started when this access happens. */
  step?: number;
  /** For a redirection, the runs whose output it writes. */
  writers?: Run[];
}

export interface Shell {
  runs: Run[];
  accesses: Access[];
  /** What the reader could not work out, in words. */
  unknown: string[];
  /** What it starts on another machine, in a container, or through a committed package script. */
  inner?: InnerShell[];
  /** The runs that are sure to have succeeded if the whole command exits with 0. */
  successes?: Successes;
}

/** The home folder on another machine, whose real path is not known. */
export const REMOTE_HOME = "/~";

export interface Place {
  /** A `new container` is made for this command, and holds nothing but its `mounts`. A `script` runs on this machine. */
  kind: "host" | "container" | "new container" | "script";
  name: string;
  mounts?: string[];
}

/** It is kept apart because its paths are not this machine's, or because the team has agreed to what it does. */
export interface InnerShell extends Shell {
  place: Place;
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
  /** It runs this code in a language other than the shell's. */
  interprets(code: string): void;
  /** It runs shell code or a program in another place. Returns the output. */
  elsewhere(place: Place, command: string | string[], launch?: Launch): string;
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
  /** The environment of the shell itself. Its values may be secrets, so none becomes part of a reading. */
  readonly env: Record<string, string | undefined>;
}

/** Reports what a run does, and returns its output where that is known. */
export type Program = (run: Run, does: RunRecorder) => string | void;
/** Keys are program names, several to a key when separated by spaces. */
export type ProgramTable = Record<string, Program>;

/** How deeply commands, substitutions and expressions may nest. */
export const MAX_NESTING = 64;

/** The command is past one of the reader's limits. */
export class TooComplex extends Error {}
