/** Takes a git command line apart: global options, the verb, and the verb's own options. */
import { statOf } from "../../fs/files.ts";
import { findRepository, refsBelow } from "../../git/repository.ts";
import { resolve } from "../../util/path.ts";
import { isKnown, type Run } from "../model.ts";
import { type Options, parseOptions } from "../options.ts";

export interface GitCall extends Options {
  run: Run;
  verb: string;
  /** The arguments after the verb. */
  args: string[];
  /** Where it runs, after any `-C`. */
  cwd: string;
  /** Settings given by `-c` or through the environment, with lower-case keys. */
  config: Map<string, string>;
  /** It only says what it would do. */
  dryRun: boolean;
}

const GLOBAL_VALUED = "-C -c --git-dir --work-tree --namespace --config-env --super-prefix";
const MESSAGE = "-m --message -F --file";
const MERGING = "-s --strategy -X --strategy-option -S?";

/** For each verb, the options that take a value. */
const VALUED: Record<string, string> = {
  commit: `${MESSAGE} -C -c -t --template --author --date --fixup --squash --trailer --reuse-message --cleanup -u? -S?`,
  merge: `${MESSAGE} ${MERGING}`,
  pull: MERGING,
  rebase: `${MERGING} --onto -x --exec`,
  "cherry-pick": "-m --mainline -X",
  revert: "-m --mainline -X",
  tag: `${MESSAGE} -u`,
  notes: MESSAGE,
  stash: "-m --message",
  push: "-o --push-option --repo --receive-pack --exec",
  checkout: "-b -B --orphan --conflict",
  switch: "-c -C --create --force-create --orphan --conflict",
  restore: "-s --source --conflict",
  clean: "-e --exclude",
  branch: "-u --set-upstream-to --format --sort --contains --points-at",
  worktree: "-b -B --reason",
  config: "-f --file --type --default",
  apply: "-p --directory --include --exclude",
  clone: "-b --branch --depth -o -c --config --filter --reference -j --separate-git-dir --template",
  archive: "-o --output --format --prefix",
  "update-ref": "-m",
  log: "-S -G -n -L --grep --author --output",
  grep: "-e -f -A -B -C -m",
};

/** Verbs for which `-n` means a dry run. */
const DRY_BY_N = ["push", "clean", "rm", "mv", "add", "prune", "reflog", "worktree", "read-tree"];

function configFrom(global: Options, env: Run["env"]): Map<string, string> {
  const pairs = global.values("-c", "--config-env").map((pair) => pair.split(/=(.*)/s, 2));
  for (const [name, key] of Object.entries(env)) {
    if (name.startsWith("GIT_CONFIG_KEY_")) pairs.push([key, env[name.replace("KEY", "VALUE")]]);
  }
  for (const [, key, value] of env.GIT_CONFIG_PARAMETERS?.matchAll(/'([\w.-]+)'?='?([^']*)/g) ?? []) {
    pairs.push([key, value]);
  }
  return new Map(pairs.map(([key, value]) => [key.toLowerCase(), value ?? "true"]));
}

const calls = new WeakMap<Run, GitCall | undefined>();

/** Undefined when the run is not git, or only asks for help. */
export function gitCallOf(run: Run): GitCall | undefined {
  if (run.program !== "git") return undefined;
  if (!calls.has(run)) calls.set(run, takeApart(run));
  return calls.get(run);
}

function takeApart(run: Run): GitCall | undefined {
  const global = parseOptions(run.args, GLOBAL_VALUED, true);
  const [verb = "", ...args] = global.operands;
  const options = parseOptions(args, Object.hasOwn(VALUED, verb) ? VALUED[verb] : "");
  if (global.has("--help", "-h", "--version") || options.has("--help") || args[0] === "-h") return undefined;
  const step = (from: string, to: string): string =>
    to[0] === "/" || isKnown(from + to) ? resolve(from, to) : `${from}/${to}`;
  const moved = global.values("-C", "--work-tree").reduce(step, run.cwd);
  const cwd = isKnown(moved) || !isKnown(run.cwd) ? moved : moved.slice(moved.search(/[\uffff\ufffe\ufdd0]/));
  const dryRun = (options.abbreviates("--dry-run", 5) || (DRY_BY_N.includes(verb) && options.has("-n"))) &&
    !options.has("--no-dry-run");
  return { ...options, run, verb, args, cwd, dryRun, config: configFrom(global, run.env) };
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
