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

/** The other names that package managers have for their verbs. */
const VERBS: Record<string, Record<string, string>> = {
  npm: {
    i: "install",
    in: "install",
    add: "install",
    un: "uninstall",
    rm: "uninstall",
    remove: "uninstall",
    up: "update",
  },
  pnpm: { i: "install", rm: "remove", un: "remove", uninstall: "remove", up: "update" },
  bun: { i: "install", a: "add", rm: "remove" },
};

/** The arguments with the verb under its main name: `npm i` is `npm install`. */
export function withMainVerb(program: string, args: string[]): string[] {
  const [verbs, at] = [Object.hasOwn(VERBS, program) ? VERBS[program] : {}, args.findIndex((arg) => arg[0] !== "-")];
  return Object.hasOwn(verbs, args[at]) ? args.with(at, verbs[args[at]]) : args;
}

/** `pip3` is `pip`, and `python3.12` is `python`. */
export const withoutVersion = (program: string): string => program.replace(/^(python|pip)[\d.]+$/, "$1");

/** The arguments, with the spellings of one package script made one: `npm run test` and `npm t` are `npm test`. */
function plainly(program: string, typed: string[]): string[] {
  const args = withMainVerb(program, typed);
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
  if (!fnmatch(name, run.program) && name !== withoutVersion(run.program)) return false;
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
