/** The state of one shell: its folder, variables and functions. Each branch gets a copy, so several may result. */
import type { Function as ShellFunction } from "unbash";
import { UNKNOWN } from "../model.ts";

/** How many outcomes of branches are followed side by side before they are merged into one. */
const MAX_OUTCOMES = 6;

export interface ShellScope {
  cwd: string;
  /** Folders that `pushd` left. */
  stack: string[];
  /** Every variable is a list; a plain one has a single item. */
  variables: Map<string, string[]>;
  exported: Set<string>;
  functions: Map<string, ShellFunction["body"]>;
  /** `$0`, `$1`... */
  args: string[];
  dotGlob: boolean;
  pipefail?: boolean;
  /** A file was sourced, so any variable may be set. */
  sourced: boolean;
  /** This branch has reached `exit` or `return`. */
  ended: boolean;
}

export function newScope(cwd: string, env: Record<string, string>, args: string[]): ShellScope {
  return {
    cwd,
    stack: [],
    variables: new Map(Object.entries(env).map(([name, value]) => [name, [value]])),
    exported: new Set(Object.keys(env)),
    functions: new Map(),
    args,
    dotGlob: false,
    sourced: false,
    ended: false,
  };
}

export function fork(scope: ShellScope): ShellScope {
  return {
    ...scope,
    variables: new Map(scope.variables),
    exported: new Set(scope.exported),
    functions: new Map(scope.functions),
  };
}

export function exportsOf({ exported, variables }: ShellScope): Record<string, string> {
  return Object.fromEntries([...exported].map((name) => [name, variables.get(name)?.[0] ?? UNKNOWN]));
}

function differing(a: ShellScope, b: ShellScope): string[] {
  const names = new Set([...a.variables.keys(), ...b.variables.keys()]);
  return [...names].filter((name) => a.variables.get(name)?.join("\n") !== b.variables.get(name)?.join("\n"));
}

function same(a: ShellScope, b: ShellScope): boolean {
  return a.cwd === b.cwd && a.functions.size === b.functions.size && a.exported.size === b.exported.size &&
    differing(a, b).length === 0;
}

/** Drops duplicate states and those that have exited, unless all have: the code after them is still read. */
export function settle(outcomes: ShellScope[]): ShellScope[] {
  if (outcomes.length === 1) return outcomes;
  const going = outcomes.some(({ ended }) => !ended) ? outcomes.filter(({ ended }) => !ended) : outcomes;
  const distinct = going.filter((scope, index) => going.findIndex((other) => same(scope, other)) === index);
  if (distinct.length <= MAX_OUTCOMES) return distinct;
  const [merged, ...others] = distinct;
  for (const other of others) {
    for (const name of differing(merged, other)) merged.variables.set(name, [UNKNOWN]);
    for (const [name, body] of other.functions) merged.functions.set(name, body);
    if (other.cwd !== merged.cwd) merged.cwd = UNKNOWN;
  }
  return [merged];
}
