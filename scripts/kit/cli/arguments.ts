/**
 * Reads the command line of one of Riegel's own scripts. Other programs' are read by `shell/options.ts`.
 *
 * ```ts
 * parseArguments(["--top", "-1", "a"], ["--top"]).value("--top"); // "-1"
 * ```
 */
import { parseArgs } from "node:util";
import { UsageError } from "../util/errors.ts";

export interface Arguments {
  operands: string[];
  /** Every option in order, by its name with the dashes. */
  given: [name: string, value: string | undefined][];
  has(...names: string[]): boolean;
  values(name: string): string[];
  /** The last value given. */
  value(name: string): string | undefined;
}

/** `valued` names the options that take a value. The caller refuses those that it does not know. */
export function parseArguments(args: string[], valued: string[]): Arguments {
  const options = Object.fromEntries(valued.map((name) => [name.slice(2), { type: "string" as const }]));
  // Strict parsing would refuse a value that begins with a dash, and its errors suggest no other name.
  const { tokens, positionals } = parseArgs({ args, options, strict: false, tokens: true });
  const given = tokens.flatMap((token): Arguments["given"] =>
    token.kind === "option" ? [[token.rawName, token.value]] : []
  );
  const values = (wanted: string): string[] => given.flatMap(([name, value]) => name === wanted ? value ?? [] : []);
  return {
    operands: positionals,
    given,
    has: (...names) => given.some(([name]) => names.includes(name)),
    values,
    value: (name) => values(name).at(-1),
  };
}

/** The value of the option `--<name>` as a whole number, or undefined if the option is not given. */
export function wholeNumber(name: string, given: string | undefined, max = Infinity, min = 1): number | undefined {
  if (given === undefined) return undefined;
  const number = given.trim() === "" ? NaN : Number(given);
  if (Number.isInteger(number) && number >= min && number <= max) return number;
  const range = `from ${min} ${max === Infinity ? "up" : `to ${max}`}`;
  throw new UsageError(`--${name} takes a whole number ${range}, not ${JSON.stringify(given)}`);
}
