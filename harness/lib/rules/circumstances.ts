/** The conditions on how and where a call runs, each of which has an `unless_` twin. */
import { isKnown, parseOptions, type Run } from "#kit/activity.ts";
import { lineageOf } from "#kit/evidence/call_order.ts";
import { folderOf } from "#kit/evidence/record_runs.ts";
import { isObject } from "#kit/formats/schema.ts";
import { branchAt, type GitCall, gitCallOf, gitCalls, pushedRefs, pushPlan, settingsAt } from "#kit/git.ts";
import { findRepository, refsBelow } from "#kit/git/repository.ts";
import type { Call } from "#kit/hook.ts";
import { isCommand } from "#kit/shell/command_lines.ts";
import { baseNamed } from "../changes/bases.ts";
import { globMatches } from "./commands.ts";
import { placesOf } from "./places.ts";
import { isIn } from "./regexes.ts";
import { list, type Rule } from "./rules.ts";
import { forgeCommand, forgeToolOf, newBranchOf } from "./texts.ts";

/** One run of a shell call, or without `run` the call or the stop as a whole. */
export interface Site {
  call: Call;
  run?: Run;
  /** Where a stop or a diff is judged. */
  cwd?: string;
}

/** For each thing of this kind that the site has, whether a pattern names it. None: it has none, or they are not known. */
type Facet = (patterns: string[], site: Site) => boolean[];

const cwdOf = ({ call, run, cwd }: Site): string => run ? gitCallOf(run)?.cwd ?? folderOf(run) : cwd ?? call.cwd;
const runsBefore = ({ call: { shell }, run }: Site): Run[] => run ? shell.runs.slice(0, shell.runs.indexOf(run)) : [];

/** Each thing goes by one or more names. */
const named = (things: (site: Site) => string[][]): Facet => (patterns, site) =>
  things(site).filter((names) => names.length && names.every(isKnown))
    .map((names) => patterns.some((pattern) => names.some((name) => globMatches(pattern, name))));

function checkedOut(site: Site): string {
  const here = { cwd: cwdOf(site) } as GitCall;
  return branchAt(here, [...gitCalls({ runs: runsBefore(site), accesses: [], unknown: [] }), here], site.call.branch);
}

function branchesOf(site: Site): string[][] {
  const { call, run } = site;
  const git = run && gitCallOf(run);
  if (git?.verb === "push") return pushedRefs(git, gitCalls(call.shell), call.branch).map(({ name }) => [name]);
  return [[call.kind === "mcp" && typeof call.input.branch === "string" ? call.input.branch : checkedOut(site)]];
}

function remotesOf({ call, run }: Site): string[][] {
  const git = run && gitCallOf(run);
  if (!git) {
    const { owner, repo } = call.input;
    const name = run
      ? forgeCommand(run)?.options.value("-R", "--repo")
      : typeof repo === "string" && `${owner}/${repo}`;
    return name ? [[name]] : [];
  }
  if (!/^(?:push|pull|fetch)$/.test(git.verb)) return [];
  const calls = gitCalls(call.shell);
  const setting = (key: string): string | undefined => settingsAt(git, calls, key).at(-1);
  const remote = git.verb === "push"
    ? pushPlan(git, calls, call.branch).remote
    : git.operands[0] ?? setting(`branch.${branchAt(git, calls, call.branch)}.remote`) ?? "origin";
  const url = (git.verb === "push" ? setting(`remote.${remote}.pushurl`) : undefined) ??
    setting(`remote.${remote}.url`) ?? remote;
  return [[remote, url, /[^/:]+\/[^/]+$/.exec(url.replace(/(?:\.git)?\/*$/, ""))?.[0] ?? url]];
}

/** What a pull request aims at, or a new branch starts from. */
function basesOf(site: Site): string[][] {
  const { call, run } = site;
  const repository = isKnown(cwdOf(site)) ? findRepository(cwdOf(site)) : undefined;
  const forge = run && forgeCommand(run);
  const git = run && gitCallOf(run);
  const branch = git && newBranchOf(git);
  const opens = forge ? forge.does === "create" : !run && forgeToolOf(call) === "create";
  const given = forge
    ? parseOptions(run!.args, "-B --base --target-branch").value("-B", "--base", "--target-branch")
    : call.input.base ?? call.input.target_branch;
  const base = branch?.start !== undefined
    ? branch.start === "HEAD" ? checkedOut(site) : branch.start
    : typeof given === "string" && (opens || forge?.does === "edit")
    ? given
    : opens && repository && baseNamed(repository.top)?.replace(/^refs\/(?:heads|remotes)\//, "");
  if (!base) return [];
  const isRemote = /^(?:origin|upstream)\//.test(base) ||
    (repository && refsBelow(repository, "refs/remotes/").includes(`refs/remotes/${base}`));
  return [[base, ...isRemote ? [base.replace(/^[^/]+\//, "")] : []]];
}

function variableAt(site: Site, name: string): string | undefined {
  const activates = ({ program, args }: Run): boolean =>
    /^(?:source|\.)$/.test(program) && /(?:^|\/)bin\/activate$/.test(args[0] ?? "");
  const activated = name === "VIRTUAL_ENV"
    ? runsBefore(site).findLast(activates)?.args[0].replace(/\/?bin\/activate$/, "")
    : undefined;
  return site.run?.env[name] ?? activated ?? site.call.env[name];
}

const FACETS = {
  via: (patterns, { run }) =>
    run ? [lineageOf(run).slice(1).some((wrapper) => patterns.some((pattern) => isCommand(pattern, wrapper)))] : [],
  env: (patterns, site) => [patterns.some((pattern) => {
    const [name, wanted] = pattern.trim().split(/=(.*)/s);
    const value = variableAt(site, name);
    return !!value && (wanted === undefined || globMatches(wanted, value));
  })],
  folder(patterns, site) {
    const [places, cwd] = [placesOf(site.call), cwdOf(site)];
    const isIt = (pattern: string): boolean =>
      /^\.?\/?$/.test(pattern.trim()) ? places.nameOf(cwd) === "" : places.include(pattern, cwd);
    return isKnown(cwd) ? [patterns.some(isIt)] : [];
  },
  tool: named(({ call }) => call.tool ? [[call.tool]] : []),
  branch: named(branchesOf),
  remote: named(remotesOf),
  base: named(basesOf),
} satisfies Record<string, Facet>;

/** A dotted name reaches into an object. A string is a regular expression, and any other value must be equal. */
function hasInput({ ignore_case }: Rule, fields: NonNullable<Rule["input"]>, { input }: Call): boolean {
  return Object.entries(fields).every(([name, wanted]) => {
    const value = input[name] ??
      name.split(".").reduce<unknown>((outer, key) => isObject(outer) ? outer[key] : undefined, input);
    if (value === undefined || value === null || typeof wanted !== "string") return (value ?? false) === wanted;
    return isIn(typeof value === "string" ? value : JSON.stringify(value), wanted, ignore_case);
  });
}

/** The first key of the rule that the site does not fit. What cannot be known fits neither twin. */
export function unfitCircumstance(rule: Rule, site: Site): keyof Rule | undefined {
  for (const key of Object.keys(FACETS) as (keyof typeof FACETS)[]) {
    const twin = `unless_${key}` as const;
    if (rule[key] && !FACETS[key](list(rule[key]), site).includes(true)) return key;
    if (rule[twin] && !FACETS[key](list(rule[twin]), site).includes(false)) return twin;
  }
  if (rule.input && !hasInput(rule, rule.input, site.call)) return "input";
  if (rule.unless_input && hasInput(rule, rule.unless_input, site.call)) return "unless_input";
}
