/** Takes a git command line apart: global options, the verb, and the verb's own options. */
import { statOf } from "../../fs/files.ts";
import type { Environment } from "../../fs/real_path.ts";
import { canonicalKey, gitSettings, settingsInVariables } from "../../git/config.ts";
import { findRepository, refsBelow } from "../../git/repository.ts";
import { resolve } from "../../util/path.ts";
import { isKnown, type Run, UNKNOWN } from "../model.ts";
import { type Options, parseOptions } from "../options.ts";
import { spelledOut, valuedOptions } from "./git_options.ts";

export interface GitCall extends Options {
  run: Run;
  verb: string;
  /** The arguments after the verb, with long options spelled out. */
  args: string[];
  /** Where it runs, after any `-C`. */
  cwd: string;
  /** Settings given by `-c` or through the environment, with lower-case keys. */
  config: Map<string, string>;
  /** Every value that git has for a key in this call. For a key that takes one value, the last counts. */
  settings(key: string): string[];
  /** It only says what it would do. */
  dryRun: boolean;
}

const GLOBAL_VALUED = "-C -c --git-dir --work-tree --namespace --config-env --super-prefix";

/** Verbs for which `-n` means a dry run. */
const DRY_BY_N = ["push", "clean", "rm", "mv", "add", "prune", "reflog", "worktree", "read-tree"];

const calls = new WeakMap<Run, GitCall | undefined>();

/** Undefined when the run is not git, or only asks for help. `inherited` is the environment of the agent's shell. */
export function gitCallOf(run: Run, inherited: Environment = {}): GitCall | undefined {
  if (run.program !== "git") return undefined;
  if (!calls.has(run)) calls.set(run, takeApart(run, inherited));
  return calls.get(run);
}

function takeApart(run: Run, inherited: Environment): GitCall | undefined {
  const global = parseOptions(run.args, GLOBAL_VALUED, true);
  const [verb = "", ...typed] = global.operands;
  const args = spelledOut(verb, typed);
  const options = parseOptions(args, valuedOptions(verb, args));
  if (global.has("--help", "-h", "--version") || options.has("--help") || args[0] === "-h") return undefined;
  const step = (from: string, to: string): string =>
    to[0] === "/" || isKnown(from + to) ? resolve(from, to) : `${from}/${to}`;
  const moved = global.values("-C", "--work-tree").reduce(step, run.cwd);
  const cwd = isKnown(moved) || !isKnown(run.cwd) ? moved : moved.slice(moved.search(/[\uffff\ufffe\ufdd0]/));
  const dryRun = (options.abbreviates("--dry-run", 5) || (DRY_BY_N.includes(verb) && options.has("-n"))) &&
    !options.has("--no-dry-run");
  const overrides = global.given.filter(([name]) => name === "-c" || name === "--config-env").map(
    ([name, pair = ""]) => {
      const [key, value = "true"] = pair.split(/=(.*)/s);
      return [key, name === "-c" ? value : run.env[value] ?? UNKNOWN] as const;
    },
  );
  const config = new Map(
    [...settingsInVariables(run.env), ...overrides].map(([key, value]) => [key.toLowerCase(), value]),
  );
  const settings = (key: string): string[] => [
    ...gitSettings(isKnown(cwd) ? findRepository(cwd) : undefined, { ...inherited, ...run.env }, key),
    ...overrides.filter(([given]) => canonicalKey(given) === canonicalKey(key)).map(([, value]) => value),
  ];
  return { ...options, run, verb, args, cwd, dryRun, config, settings };
}

const FILE_ENDING =
  /\.(?:[cm]?[jt]sx?|jsonc?|py|rs|go|rb|java|kt|swift|php|c|h|cc|cpp|cs|md|txt|ya?ml|toml|lock|s?css|html|xml|sh|sql|vue)$/;

/** Whether git takes a lone word for a path. Like git, this lets a ref of that name win. */
function namesPath(word: string, cwd: string): boolean {
  if (/^\.\.?(?:\/|$)|^[/:]|[*?\ufdd0]|\/$/.test(word)) return true;
  if (!isKnown(word + cwd) || !(FILE_ENDING.test(word) || statOf(resolve(cwd, word), false))) return false;
  const repository = findRepository(cwd);
  return !repository || !refsBelow(repository, "refs/").some((ref) => ref.endsWith(`/${word}`));
}

/** The paths in the work tree that a `checkout` or `restore` overwrites, and the revision that they come from. */
export function restoredPaths(call: GitCall): { paths: string[]; source?: string } {
  const { verb, operands, dashes } = call;
  if (verb === "restore") {
    const indexOnly = call.has("-S", "--staged") && !call.has("-W", "--worktree");
    return { paths: indexOnly ? [] : operands, source: call.value("-s", "--source") };
  }
  if (verb !== "checkout" || operands.length === 0 || call.has("-b", "-B", "--orphan", "--detach", "-t", "--track")) {
    return { paths: [] };
  }
  const start = dashes ?? (namesPath(operands[0], call.cwd) ? 0 : 1);
  return { paths: operands.slice(start), source: start ? operands[0] : undefined };
}
