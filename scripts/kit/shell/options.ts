/**
 * Reads a program's arguments the way getopt does.
 *
 * ```ts
 * const options = parseOptions(["-rft", "out", "a"], "-t --target-directory");
 * [options.has("-r"), options.value("-t"), options.operands]; // [true, "out", ["a"]]
 * ```
 */

export interface Options {
  operands: string[];
  /** How many of the operands came before a `--`; undefined when there is none. */
  dashes: number | undefined;
  /** Every option in order, with its value. */
  given: [name: string, value: string | undefined][];
  has(...names: string[]): boolean;
  /** Whether a long option is given in full or cut short, to no fewer than `least` characters. */
  abbreviates(name: string, least: number): boolean;
  values(...names: string[]): string[];
  /** The last value given. */
  value(...names: string[]): string | undefined;
}

/**
 * `valued` lists the options that take a value; one ending in `?` takes it only when attached (`-i.bak`).
 * With `stopAtOperand`, the first operand ends the options, as for a wrapper.
 */
export function parseOptions(args: readonly string[], valued = "", stopAtOperand = false): Options {
  const takes = (name: string): boolean => ` ${valued} `.includes(` ${name} `);
  const given: Options["given"] = [];
  let operands: string[] = [];
  let dashes: number | undefined;
  for (let index = 0; index < args.length; index++) {
    const arg = args[index];
    const isOperand = arg[0] !== "-" || arg === "-";
    if (arg === "--" || (isOperand && stopAtOperand)) {
      if (arg === "--") dashes = operands.length;
      operands = operands.concat(args.slice(isOperand ? index : index + 1));
      break;
    }
    if (isOperand) operands.push(arg);
    else if (takes(arg)) given.push([arg, args[++index]]);
    else if (arg[1] === "-") {
      const equals = arg.indexOf("=");
      given.push(equals < 0 ? [arg, undefined] : [arg.slice(0, equals), arg.slice(equals + 1)]);
    } else {
      for (let at = 1; at < arg.length; at++) {
        const name = `-${arg[at]}`;
        const hasValue = takes(name) || takes(`${name}?`);
        given.push([name, hasValue ? arg.slice(at + 1) || (takes(name) ? args[++index] : "") : undefined]);
        if (hasValue) break;
      }
    }
  }
  const values = (...names: string[]): string[] =>
    given.flatMap(([name, value]) => names.includes(name) && value !== undefined ? [value] : []);
  return {
    operands,
    dashes,
    given,
    values,
    value: (...names) => values(...names).at(-1),
    has: (...names) => given.some(([name]) => names.includes(name)),
    abbreviates: (full, least) => given.some(([name]) => name.length >= least && full.startsWith(name)),
  };
}
