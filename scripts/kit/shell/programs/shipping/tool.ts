/** What an entry in the shipping tables may say about a program, and how a run is matched against the entry. */
import {
  type CommandMatch,
  type CommandPattern,
  type CommandWords,
  matchCommand,
  mayTakeValue,
  type WordTest,
} from "../../command_match.ts";
import type { Run } from "../../model.ts";
import { type Options, parseOptions } from "../../options.ts";

export const STAGES = ["commit", "push", "pr", "merge", "ship", "deploy"] as const;
export type Stage = typeof STAGES[number];

/** What a command says about the pull request that it opens or merges, or the ref that it deploys. */
export interface Target {
  /** The branch that it names, if it does. */
  ref?: string;
  /** The pull request's number, or "" when it is named in a way that cannot be read. */
  request?: string;
  /** The commit that the forge is told to expect. */
  commit?: string;
  base?: string;
  isDraft?: boolean;
  /** It marks a draft as ready. */
  endsDraft?: boolean;
}

export interface Found extends Target {
  stage: Stage;
  /** The words after the program's name that make the run reach the stage. */
  words: string[];
  byApi?: boolean;
}

/**
 * Under each stage, the forms that reach it, separated by commas. A form is the leading operands, where `a|b` is either
 * and `*` is any text; `--option` must be given, `+word` must stand somewhere, and `!word` must not; `$` ends the operands.
 */
export interface Tool extends Partial<Record<Stage, string>> {
  /** Options that take a value. An operand right after any other option may be one too. */
  valued?: string;
  /** Its own options with which it ships nothing, besides the usual ones. */
  dry?: string;
  /** Forms that ship nothing, although they match. */
  except?: string;
  /** Handles what forms cannot express. It is called when no form has matched. */
  find?(options: Options, run: Run): Found | Found[] | undefined;
  /** What a matched form names. `rest` is the operands after the form. */
  target?(options: Options, rest: string[], stage: Stage): Target;
}

/** Keys are program names, several to a key when separated by spaces. */
export type ToolTable = Record<string, Tool>;

export const among = (names: string, word: string | undefined): boolean => ` ${names} `.includes(` ${word} `);

const DRY = "--dry-run --dryrun --dryRun --dry --dry_run --what-if --noop --no-op --help -help --usage";

function rehearses({ args, env }: Run, { given, operands }: Options, { dry = "", valued = "" }: Tool): boolean {
  const isOn = (name: string, value = ""): boolean => among(`${DRY} ${dry}`, name) && !among("false none 0", value);
  const turnsOn = (arg: string): boolean => isOn(...arg.split("=", 2) as [string, string?]);
  const values = given.map(([, value]) => value);
  return given.some(([name, value]) => isOn(name, value)) ||
    args.some((arg) => !values.includes(arg) && (turnsOn(arg) || (arg === "-h" && !among(valued, arg)))) ||
    operands[0] === "help" || (args.length === 1 && among("--version -v -V", args[0])) ||
    Object.entries(env).some(([name, value]) => /(?:^|_)dry_?run$/i.test(name) && /^(?:1|true|yes)$/i.test(value));
}

function fits(pattern: string, word: string): boolean {
  return pattern.split("|").some((each) => {
    const [start, ...rest] = each.split("*");
    const end = rest.pop();
    return end === undefined
      ? word === start
      : word.startsWith(start) && word.endsWith(end) && rest.every((middle) => word.includes(middle));
  });
}

function patternOf(form: string): CommandPattern {
  const parts = form.trim().split(" ");
  const tests = (some: string[]): WordTest[] => some.map((part) => (word) => fits(part, word));
  return {
    leading: tests(parts.filter((part) => part !== "$" && !"-!+".includes(part[0]))),
    ends: parts.includes("$"),
    required: tests(parts.filter((part) => "-+".includes(part[0])).map((part) => part.replace(/^\+/, ""))),
    forbidden: tests(parts.filter((part) => part[0] === "!").map((part) => part.slice(1))),
  };
}

/** Options that take no value in any program. */
const SWITCHES = "--silent --quiet -q --verbose --debug --yes -y --json --no-color --recursive --global --offline";

function wordsOf({ args }: Run, options: Options): CommandWords {
  // In `cargo +nightly publish`, the first word only picks a toolchain.
  const operands = options.operands.filter((word) => word[0] !== "+");
  return {
    // With the parsed names, `-f` is also found in `-rf`, `--force` in `--force=true`, and `--to=0` in `--to 0`.
    args: [
      ...args,
      ...options.given.filter(([, value]) => value !== "false").map(([name]) => name),
      ...options.given.flatMap(([name, value]) => value === undefined ? [] : `${name}=${value}`),
    ],
    operands,
    mayBeValue(index): boolean {
      const before = args[args.indexOf(operands[index]) - 1];
      return mayTakeValue(before) && before !== "--" && !among(SWITCHES, before);
    },
  };
}

/** A run's words, read by what the entry says of its program. */
export interface Reading {
  options: Options;
  words: CommandWords;
  /** The first of these forms, separated by commas, that the run has. */
  match(forms: string | undefined): CommandMatch | undefined;
}

/** Undefined for a dry run, a request for help, and the entry's exceptions. */
export function readingOf(run: Run, tool: Pick<Tool, "valued" | "dry" | "except">): Reading | undefined {
  const options = parseOptions(run.args, tool.valued);
  if (rehearses(run, options, tool)) return undefined;
  const words = wordsOf(run, options);
  const match = (forms: string | undefined): CommandMatch | undefined => {
    for (const form of forms?.split(",") ?? []) {
      const matched = matchCommand(patternOf(form), run, () => words);
      if (matched) return matched;
    }
  };
  return match(tool.except) ? undefined : { options, words, match };
}

export function stagesOf(run: Run, tool: Tool): Found[] {
  const reading = readingOf(run, tool);
  if (!reading) return [];
  for (const stage of STAGES) {
    const matched = reading.match(tool[stage]);
    if (matched) return [{ stage, words: matched.words, ...tool.target?.(reading.options, matched.rest, stage) }];
  }
  return [tool.find?.(reading.options, run) ?? []].flat();
}
