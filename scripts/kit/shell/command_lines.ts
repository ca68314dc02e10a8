/**
 * Commands as people write them in settings: a program, its leading operands, and options that may stand anywhere.
 * `NAME=value` may come first. A last word `$` allows no further argument.
 *
 * ```ts
 * isCommand("npm test", { program: "npm", args: ["run", "--silent", "test"] }); // true
 * ```
 */
import { fnmatch } from "../globs/fnmatch.ts";
import { basename } from "../util/path.ts";
import { matchCommand } from "./command_match.ts";
import type { Run } from "./model.ts";
import { gitCallOf } from "./programs/git_call.ts";

type Words = Pick<Run, "program" | "args"> & Partial<Run>;

const ASSIGNMENT = /^\w+=/;

export function wordsOf(command: string): string[] {
  return [...command.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(([word, double, single]) => double ?? single ?? word);
}

/** The arguments, with the spellings of one package script made one: `npm run test` and `npm t` are `npm test`. */
function plainly(program: string, args: string[]): string[] {
  if (!/^(?:npm|pnpm|yarn)$/.test(program)) return args;
  const at = args.findIndex((arg) => /^(?:run|run-script|t)$/.test(arg));
  const isVerb = at >= 0 && args.slice(0, at).every((arg, index) => arg[0] === "-" || args[index - 1]?.[0] === "-");
  // `npm run publish` is a script, and `npm publish` is not.
  const isOwn = /^(?:publish|install|add|version|pack|ci|update|audit|link|init)$/;
  if (!isVerb || args.slice(at + 1, at + 2).some((arg) => isOwn.test(arg))) return args;
  return [...args.slice(0, at), ...args[at] === "t" ? ["test"] : [], ...args.slice(at + 1)];
}

export function isCommand(command: string, run: Words): boolean {
  const words = wordsOf(command);
  const start = Math.max(0, words.findIndex((word) => !ASSIGNMENT.test(word)));
  const name = basename(words[start] ?? "");
  if (!fnmatch(name, run.program) && !(name === "python" && /^python[\d.]+$/.test(run.program))) return false;
  const isExact = words.at(-1) === "$";
  const wanted = plainly(name, words.slice(start + 1, isExact ? -1 : undefined));
  const git = run.env && gitCallOf(run as Run);
  const args = git ? [git.verb, ...git.args] : plainly(run.program, run.args);
  const hasVariables = words.slice(0, start).map((word) => word.split(/=(.*)/s))
    .every(([variable, value]) => run.env?.[variable] !== undefined && fnmatch(value, run.env[variable]));
  const relativePath = (word: string): string => word.replace(/^\.\//, "");
  const pattern = {
    leading: wanted.filter((word) => word[0] !== "-")
      .map((word) => (operand: string) => fnmatch(relativePath(word), relativePath(operand))),
    required: wanted.filter((word) => word[0] === "-")
      .map((option) => (arg: string) => arg === option || arg.startsWith(`${option}=`)),
  };
  // Make takes any number of targets.
  const hasTargets = name === "make" && !isExact && wanted.length > 0 && wanted.every((word) => args.includes(word));
  return hasVariables && !(isExact && args.length > wanted.length) &&
    (hasTargets || !!matchCommand(pattern, { program: run.program, args }));
}

/** The command as it would be typed. */
export const asTyped = (command: string): string => command.replace(/ \$$/, "");
