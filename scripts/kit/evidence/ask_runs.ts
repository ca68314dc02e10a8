/**
 * Asks the ledger, and the earlier part of the same call, whether a command has ended as it must on given content.
 *
 * ```ts
 * lackOfRun(call, { commands: ["npm test"] }, {}); // "`npm test` has not run"
 * ```
 */
import type { Call } from "../engine/call.ts";
import { exists } from "../fs/files.ts";
import { findUp, isInside } from "../fs/real_path.ts";
import { asTyped } from "../shell/command_lines.ts";
import type { Run } from "../shell/model.ts";
import { readShell } from "../shell/reader/read_shell.ts";
import { once } from "../util/lazy.ts";
import { join, relative } from "../util/path.ts";
import { filesAt, listOf, writtenBetween } from "./call_order.ts";
import { commandId, contentOf, type RecordedRun, recordedRuns } from "./ledger.ts";
import { does, folderOf, topOf } from "./record_runs.ts";
import { differingFiles, type Snapshot, takeSnapshot } from "./snapshots.ts";

const MAX_CONTENTS_COMPARED = 20;
const MAX_NAMED = 3;
/** A folder with one of these is a package, whose commands say nothing of the files outside it. */
const MANIFESTS = ["package.json", "Makefile", "pyproject.toml", "Cargo.toml", "go.mod", "Gemfile", "justfile"];

export const HOW_TO_RUN = "by itself or joined with &&: behind a pipe, `;`, `||` or `&` its exit status is unknown";

/** What to type so that the end of the command is recorded. */
export function lineFor(call: Pick<Call, "host" | "riegel">, command: string): string {
  return call.host.lacks?.includes("exit status") ? call.riegel(`run ${asTyped(command)}`) : asTyped(command);
}

export interface RunNeed {
  /** Any one of them will do. */
  commands: string[];
  mustFail?: boolean;
  /** Where it must have run, from the top of the work tree. */
  folder?: string;
}

/** The content that a command must have seen. Paths are from `top`. */
export interface Inputs {
  top: string;
  /** The files that are being handed in. */
  changed: string[];
  includes(name: string): boolean;
  /** What is handed in, and the work tree, which may have more. Both are from before the call. */
  target(): Snapshot;
  workTree(): Snapshot;
}

/** Every file of a work tree, as it is now. */
export function wholeTree(top: string): Inputs {
  const now = once(() => takeSnapshot(top));
  return { top, changed: [], includes: () => true, target: now, workTree: now };
}

/** Without `inputs`, any run in this session counts. `at` is the run of this call that waits. */
export interface Occasion {
  inputs?: Inputs;
  at?: Run;
}

type Attempt = Pick<RecordedRun, "folder" | "result"> & { stale(): string[] | undefined };

/** The package that a folder lies in, if the project's root is one of the same kind; otherwise "". */
function packageOf({ project }: Call, top: string, folder: string): string {
  const root = join(top, relative(project.repository?.top ?? project.root, project.root));
  const kinds = MANIFESTS.filter((name) => exists(join(root, name)));
  const found = findUp(join(top, folder), (each) => kinds.some((name) => exists(join(each, name))));
  return found && found !== root && isInside(found, root) ? relative(top, found) : "";
}

/** The inputs that differ from what a run saw. Uncommitted work that stays behind does not count. */
function staleAgainst(seen: Snapshot, inputs: Inputs): string[] | undefined {
  const staysBehind = (name: string): boolean =>
    !inputs.changed.includes(name) && Object.hasOwn(seen.files, name) && inputs.target() !== inputs.workTree() &&
    Object.hasOwn(inputs.workTree().files, name);
  return differingFiles(inputs.top, seen, inputs.target())?.filter((name) =>
    inputs.includes(name) && !staysBehind(name)
  );
}

/** The inputs that the call changes between two runs. A file that it writes and does not hand in stays behind. */
function writtenOnTheWay(call: Call, inputs: Inputs, from: Run | undefined, to: Run): string[] {
  const written = (only?: "named"): string[] => filesAt(inputs.top, writtenBetween(call, from, to, only));
  const all = written().filter(inputs.includes);
  // What git writes, it may stage too.
  if (all.length === 0 || inputs.target() === inputs.workTree() || call.changes.some(({ by }) => by === "git")) {
    return all;
  }
  const [named, handedIn] = [new Set(written("named")), new Set(inputs.changed)];
  return all.filter((name) => handedIn.has(name) || !named.has(name));
}

/** The latest first. */
function attemptsAt(call: Call, { commands }: RunNeed, { inputs, at }: Occasion): Attempt[] {
  const writtenAfter = (run?: Run): string[] => inputs && at ? writtenOnTheWay(call, inputs, run, at) : [];
  const here = listOf(at?.after).filter((run) => does(run, commands)).flatMap((run): Attempt[] => {
    const top = topOf(call.project, run);
    if (top === undefined || (inputs && top !== inputs.top)) return [];
    const unstaged = (): string[] => inputs ? staleAgainst(inputs.workTree(), inputs) ?? [] : [];
    return [{
      folder: relative(top, folderOf(run)),
      result: "passed",
      stale: () => [...writtenAfter(run), ...unstaged()],
    }];
  });
  const [seen, ids] = [new Set<string>(), commands.map(commandId)];
  const earlier = recordedRuns(call.project).filter((record) => {
    const key = `${record.folder} ${record.result} ${record.content}`;
    const isThisSessions = record.session === call.session;
    if (seen.has(key) || (!isThisSessions && (!inputs || !record.content))) return false;
    if (record.does?.some((id) => ids.includes(id))) return seen.add(key);
    const [run] = readShell(record.command, { cwd: call.project.root, env: {} }).runs;
    return run && does(run, commands) && seen.add(key);
  }).slice(0, MAX_CONTENTS_COMPARED).map((record): Attempt => ({
    ...record,
    stale(): string[] | undefined {
      const content = inputs && contentOf(call.project, record);
      const stale = inputs ? content && staleAgainst(content, inputs) : [];
      return stale && [...stale, ...stale.length ? [] : writtenAfter()];
    },
  }));
  return [...here, ...earlier];
}

export function someOf(names: string[]): string {
  const distinct = [...new Set(names)];
  const rest = distinct.length > MAX_NAMED ? ` and ${distinct.length - MAX_NAMED} more` : "";
  return distinct.slice(0, MAX_NAMED).join(", ") + rest;
}

/** The run may have seen the work tree as it is, while an older copy is staged or committed. */
function leftBehind(names: string[], { top, target, workTree }: Inputs): string {
  const differs = target() !== workTree() &&
    differingFiles(top, target(), workTree())?.some((name) => names.includes(name));
  return differs ? ", or what is staged or committed is not what the work tree has" : "";
}

/** Why the need is not met; undefined when it is. */
export function lackOfRun(call: Call, need: RunNeed, occasion: Occasion): string | undefined {
  const { inputs, at } = occasion;
  const name = need.commands.map((command) => `\`${asTyped(command)}\``).join(" or ");
  const wanted = need.mustFail ? "failed" : "passed";
  const unproven = at && call.shell.runs.slice(0, call.shell.runs.indexOf(at))
    .some((run) => does(run, need.commands) && !listOf(at.after).includes(run));
  let why = unproven ? `this command goes on whether or not ${name} succeeds` : undefined;
  /** The packages whose latest run on this content is known, and whether it ended as it must. */
  const decided = new Map<string, boolean>();
  for (const { folder, result, stale } of attemptsAt(call, need, occasion)) {
    const part = inputs && need.folder === undefined ? packageOf(call, inputs.top, folder) : "";
    if (need.folder !== undefined && folder !== need.folder) why ??= `${name} ran in ${folder || "the root"}`;
    else if (result === "unknown") why ??= `${name} ran, but its own exit status is not known`;
    else if (!decided.has(part) && !decided.has("") && (inputs || result === wanted)) {
      const changed = stale()?.filter((file) => !part || isInside(file, part));
      if (changed?.length === 0) decided.set(part, result === wanted);
      if (changed?.length) why ??= `${someOf(changed)} changed after ${name} last ran${leftBehind(changed, inputs!)}`;
      else if (changed) why ??= result !== wanted ? `${name} ${result} on this content` : `${name} ran only in ${part}`;
    } else if (result !== wanted) why ??= `${name} ${result}`;
    const covers = (file: string): boolean => [...decided].some(([each, ok]) => ok && isInside(file, each));
    const changed = inputs?.changed.filter(inputs.includes) ?? [];
    if (decided.get("") || (changed.length > 0 && changed.every(covers))) return undefined;
  }
  return why ?? `${name} has not run`;
}
