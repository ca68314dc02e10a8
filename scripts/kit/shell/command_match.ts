/**
 * Decides whether a run is a given command. Rules, takt's `commands` and the tables of forms each have their own
 * syntax, and all of them compile it to a `CommandPattern`.
 *
 * ```ts
 * const pattern = { leading: [(word: string) => word === "publish"] };
 * matchCommand(pattern, { program: "npm", args: ["--tag", "next", "publish", "."] })?.rest; // ["."]
 * ```
 */
import type { Run } from "./model.ts";

export type WordTest = (word: string) => boolean;

/** Every condition that is given must hold. */
export interface CommandPattern {
  program?: WordTest;
  /** The first operands, in order. An operand that may be an option's value is passed over if it does not fit. */
  leading?: WordTest[];
  /** No operand follows the leading ones, other than what may be an option's value. */
  ends?: boolean;
  /** Each of these accepts some argument. */
  required?: WordTest[];
  /** None of these accepts any argument. */
  forbidden?: WordTest[];
}

/** A run's arguments, with the operands told from the options. */
export interface CommandWords {
  /** What `required` and `forbidden` are tested on. */
  args: string[];
  operands: string[];
  /** Whether the operand at this index may instead be the value of an option before it. */
  mayBeValue(index: number): boolean;
}

export interface CommandMatch {
  /** The operands that `leading` has matched. */
  words: string[];
  /** The operands after them. */
  rest: string[];
}

/** Whether this is an option that may take the next word as its value. */
export const mayTakeValue = (word = ""): boolean => /^-[^=]+$/.test(word);

/** For a program whose options are not known, so that any of them may take a value. */
export function plainWords(args: string[]): CommandWords {
  const positions = [...args.keys()].filter((at) => args[at][0] !== "-");
  return {
    args,
    operands: positions.map((at) => args[at]),
    mayBeValue: (index) => mayTakeValue(args[positions[index] - 1]),
  };
}

/** `readWords` is for a caller that knows the program's options. It is called only once the program has matched. */
export function matchCommand(
  { program, leading = [], ends, required = [], forbidden = [] }: CommandPattern,
  run: Pick<Run, "program" | "args">,
  readWords = (): CommandWords => plainWords(run.args),
): CommandMatch | undefined {
  if (program && !program(run.program)) return undefined;
  const { args, operands, mayBeValue } = readWords();
  const words: string[] = [];
  let next = 0;
  for (; next < operands.length && (ends || words.length < leading.length); next++) {
    if (leading[words.length]?.(operands[next])) words.push(operands[next]);
    else if (!mayBeValue(next)) return undefined;
  }
  const isGiven = (test: WordTest): boolean => args.some((arg) => test(arg));
  if (words.length < leading.length || !required.every(isGiven) || forbidden.some(isGiven)) return undefined;
  return { words, rest: operands.slice(next) };
}
