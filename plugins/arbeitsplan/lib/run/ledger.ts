/**
 * The guard's own records of a run. Each is made by exclusive create, so parallel hooks need no lock.
 *
 * ```text
 * dispatch/<signature>.json  a dispatch that was let through
 * budget/<n>.json            the n-th unit of the budget, and who spent it
 * started/<n>.json           the agent that unit n started
 * agents/<id>.json           an agent's place in the chain of dispatches; stopped/<id>.json says that it has ended
 * seats/<hash>.json          the agent that a worktree or packet belongs to, and the reverse
 * delegation.jsonl           dispatches from one plugin to another
 * ```
 */
import { appendLine, createExclusive, entriesOf, exists, readText, removeFile } from "#kit/fs/files.ts";
import type { Effect } from "#kit/hook.ts";
import { Refusal } from "#kit/util/errors.ts";
import { sha256 } from "#kit/util/hash.ts";
import { join } from "#kit/util/path.ts";
import type { RunScope } from "./scope.ts";

const MAX_LOG_BYTES = 2 ** 24;
/** With names cut to this, a line stays under the 512 bytes that every system appends in one piece. */
const MAX_NAME_LENGTH = 64;

export interface Delegation {
  id: string;
  parent?: string | null;
  depth: number;
  source: string;
  target: string;
}

/** Where a dispatcher stands. */
export interface Lineage {
  /** The plugins from the run's owner down to the dispatcher's own. */
  chain: string[];
  /** The depth of what it dispatches. */
  depth: number;
  /** The nearest delegation above it. */
  parent?: string;
}

export interface LedgerEntry {
  /** The tool call or agent that made the record. */
  by: string;
  phase?: string;
  session?: string;
  target?: string;
  lineage?: Lineage;
  delegation?: Delegation;
  /** It started with no dispatch that could have been denied. */
  unannounced?: boolean;
  overBudget?: boolean;
}

/** Where a run's records are, and how many units its budget has. */
export type Ledger = Pick<RunScope, "folder" | "dispatches">;

export const keyOf = (...parts: string[]): string => sha256(parts.join("\0")).slice(0, 32);
const fileOf = (scope: Ledger, kind: string, name: string | number): string =>
  join(scope.folder, kind, `${encodeURIComponent(name)}.json`);

export function entryOf(scope: Ledger, kind: string, name: string | number): LedgerEntry | undefined {
  const file = fileOf(scope, kind, name);
  const text = readText(file);
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    // A damaged record still holds its place.
    return { by: file };
  }
}

export function entries(scope: Ledger, kind: string): (LedgerEntry & { name: string })[] {
  return entriesOf(join(scope.folder, kind)).filter(({ name }) => name.endsWith(".json")).flatMap((file) => {
    const name = decodeURIComponent(file.name.slice(0, -".json".length));
    const entry = entryOf(scope, kind, name);
    return entry ? [{ ...entry, name }] : [];
  });
}

/** True only for the one caller that made the record. */
export function record(scope: Ledger, kind: string, name: string | number, entry: LedgerEntry): boolean {
  if (!exists(join(scope.folder, ".gitignore"))) createExclusive(join(scope.folder, ".gitignore"), "*\n");
  const file = fileOf(scope, kind, name);
  return !exists(file) && createExclusive(file, `${JSON.stringify({ version: 1, ...entry })}\n`);
}

export interface Taking extends Effect {
  /** Whether this process made the record, rather than another that judged the same call. */
  made(): boolean;
}

/** Takes the first of `names` that is free, or that the same call holds already. */
export function taking(
  scope: Ledger,
  kind: string,
  names: Iterable<string | number>,
  entry: LedgerEntry,
  lost = "",
): Taking {
  let made: string | number | undefined;
  return {
    lost,
    made: () => made !== undefined,
    run(): boolean {
      for (const name of names) {
        if (record(scope, kind, name, entry)) made = name;
        if (made !== undefined || entryOf(scope, kind, name)?.by === entry.by) return true;
      }
      return false;
    },
    undo: () => made === undefined ? undefined : removeFile(fileOf(scope, kind, made)),
  };
}

export function* units(scope: Ledger): Iterable<number> {
  for (let unit = 1; unit <= scope.dispatches; unit++) yield unit;
}

export function logDelegation(scope: RunScope, delegation: Delegation, status: "in_progress" | "completed"): void {
  const { id, parent, depth, source, target } = delegation;
  const cut = (name: string): string => name.replace(/[^\w.:-]/g, "_").slice(0, MAX_NAME_LENGTH);
  const line = {
    version: 1,
    id,
    runId: scope.runId,
    parent: parent ? cut(parent) : null,
    depth,
    source: cut(source),
    target: cut(target),
    pattern: scope.kind?.startsWith("fanout") ? "parallel" : "serial",
    status,
    timestamp: new Date().toISOString(),
  };
  appendLine(join(scope.folder, "delegation.jsonl"), JSON.stringify(line));
}

/** The delegation `id` and those above it, the topmost first. */
export function delegationsTo(scope: RunScope, id: string): Delegation[] {
  const known = new Map<string, Delegation>();
  for (const line of readText(join(scope.folder, "delegation.jsonl"), MAX_LOG_BYTES)?.split("\n") ?? []) {
    try {
      const delegation: Delegation = JSON.parse(line);
      if (delegation.source && delegation.target) known.set(delegation.id, delegation);
    } catch {
      // A torn line matters only if it is on the way up, which shows below.
    }
  }
  const path: Delegation[] = [];
  for (let next: string | null | undefined = id; next; next = path[0].parent) {
    const found = known.get(next);
    if (!found || path.includes(found)) throw new Refusal(`delegation.jsonl has no usable record of ${next}`);
    path.unshift(found);
  }
  return path;
}
