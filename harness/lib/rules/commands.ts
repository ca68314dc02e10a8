/** A rule's `program`, `verb`, `args`, `operands` and `output`. */
import { isKnown, matcher, type Run, type Shell } from "#kit/activity.ts";
import { lineageOf } from "#kit/evidence/call_order.ts";
import { isInside, realPath } from "#kit/fs/real_path.ts";
import { gitCallOf } from "#kit/git.ts";
import type { Call } from "#kit/hook.ts";
import { codeRootOf } from "#kit/project/installs.ts";
import { layoutAt } from "#kit/project/layout.ts";
import { withMainVerb, withoutVersion } from "#kit/shell/command_lines.ts";
import { matchCommand, plainWords, type WordTest } from "#kit/shell/command_match.ts";
import { resolve } from "#kit/util/path.ts";
import { placesOf } from "./places.ts";
import { list, type Rule } from "./rules.ts";

const SHELL = /^(?:ba|z|da|k)?sh$/;
/** For these `-fd` is `-f -d`. For others it may be one option, as `-race` is. */
const JOINS_OPTIONS = /^(?:git|rm|cp|mv|ln|ls|tar|grep|sed|rsync|curl|docker|chmod|chown|mkdir)$/;

/** Skills start Riegel's scripts with Node, whatever the project runs its own with. */
function startsRiegel({ program, args: [script], cwd }: Run, call: Call): boolean {
  return program === "node" && !!script && isKnown(cwd + script) &&
    isInside(realPath(resolve(cwd, script)), layoutAt(codeRootOf(call.project.root)).plugins);
}

export const globMatches = (pattern: string, text: string, ignoreCase = false): boolean =>
  /[*?[\\]/.test(pattern)
    ? matcher(pattern.trim(), ignoreCase)(text)
    : ignoreCase
    ? pattern.trim().toLowerCase() === text.toLowerCase()
    : pattern.trim() === text;

/** The run as the rule's program sees it: for `bash scripts/test`, the script with its own arguments. */
function asProgram(name: string, run: Run, call: Call): Run | undefined {
  if (!name.includes("/")) {
    const isNamed = globMatches(name, run.program, true) || name === withoutVersion(run.program);
    return isNamed && !startsRiegel(run, call) ? run : undefined;
  }
  const isIt = (path: string): boolean =>
    isKnown(run.cwd + path) && placesOf(call).include(name, resolve(run.cwd, path));
  if (run.path.includes("/") && isIt(run.path)) return run;
  const at = SHELL.test(run.program) ? run.args.findIndex((arg) => arg[0] !== "-") : -1;
  return at >= 0 && isIt(run.args[at]) ? { ...run, args: run.args.slice(at + 1) } : undefined;
}

export const isProgram = ({ program }: Rule, run: Run, call: Call): boolean =>
  list(program).some((name) => asProgram(name, run, call));

function argumentsOf(run: Run): string[] {
  const git = gitCallOf(run);
  if (!git) return run.args;
  // A commit message is text, even if it is the very word that a rule looks for.
  const messages = git.values("-m", "--message");
  return [git.verb, ...git.args.filter((arg) => !messages.includes(arg))];
}

/** `-f` is also found in `-rf`, `--force` in `--force=yes`, and `--profile ci` in both ways to write it. */
function isGiven(pattern: string, args: string[], program = ""): boolean {
  const letters = JOINS_OPTIONS.test(program) && /^-[A-Za-z]{2,5}$/.test(pattern) ? [...pattern.slice(1)] : [];
  if (letters.length && letters.every((letter) => isGiven(`-${letter}`, args))) return true;
  const matches = matcher(pattern.trim());
  const inCluster = (arg: string): boolean =>
    /^-[A-Za-z]$/.test(pattern) && /^-[A-Za-z]{2,5}$/.test(arg) && arg.includes(pattern[1]);
  const withValue = (arg: string, at: number): boolean =>
    /^-\S+ \S/.test(pattern) && (matches(arg.replace("=", " ")) || matches(`${arg} ${args[at + 1]}`));
  return args.some((arg, at) =>
    matches(arg) || inCluster(arg) || (pattern[0] === "-" && matches(arg.split("=")[0])) || withValue(arg, at)
  );
}

function outputOf(run: Run, { accesses, runs }: Shell): "shown" | "pipe" | "file" {
  const own = lineageOf(run);
  const tees = runs.filter(({ program, fedBy }) => program === "tee" && fedBy?.includes(run));
  if (tees.length || accesses.some(({ writers }) => writers?.some((writer) => own.includes(writer)))) return "file";
  return run.isCaptured ? "pipe" : "shown";
}

/** The first key of the rule that a run of its program does not fit. */
export function unfitCommandKey(rule: Rule, run: Run, call: Call): keyof Rule | undefined {
  const own = list(rule.program).map((name) => asProgram(name, run, call)).find(Boolean) ?? run;
  const args = argumentsOf(own);
  const leadingOf = (verb: string): WordTest[] =>
    verb.split(/\s+/).filter(Boolean).map((name) => (word) => globMatches(name, word, true));
  const spellings = [...new Set([args, withMainVerb(own.program, args)])];
  const match = list(rule.verb ?? "").flatMap((verb) =>
    spellings.map((words) => matchCommand({ leading: leadingOf(verb) }, own, () => plainWords(words)))
  ).find(Boolean);
  if (!match) return "verb";
  if (rule.args?.some((choices) => !list(choices).some((pattern) => isGiven(pattern, args, own.program)))) {
    return "args";
  }
  if (rule.unless_args?.some((pattern) => isGiven(pattern, args, own.program))) return "unless_args";
  if (rule.operands && (rule.operands === "none") !== (match.rest.length === 0)) return "operands";
  if (rule.output && !list(rule.output).includes(outputOf(run, call.shell))) return "output";
}
