/**
 * Writes to the ledger how the commands that somebody waits for have ended. A command has passed only if its own exit
 * status is known to be 0, and its evidence is about the files as it left them.
 *
 * ```ts
 * // The call is `git commit -am x && git push --force`.
 * runEffects(call, ["git push"]).length; // 1
 * ```
 */
import type { Call } from "../engine/call.ts";
import type { Effect } from "../engine/decision.ts";
import { appendLine, entriesOf, exists, readText, removeFile, replaceFile } from "../fs/files.ts";
import { isInside, realPath } from "../fs/real_path.ts";
import { findRepository } from "../git/repository.ts";
import { openState, type Project } from "../project/project.ts";
import { recordName } from "../project/records.ts";
import { isCommand } from "../shell/command_lines.ts";
import { maskCommand } from "../shell/command_secrets.ts";
import { isKnown, type Run, shown } from "../shell/model.ts";
import { parseOptions } from "../shell/options.ts";
import { readShell } from "../shell/reader/read_shell.ts";
import { join, relative, resolve } from "../util/path.ts";
import { excerpt, shellLine } from "../util/quote.ts";
import { filesAt, lineageOf, listOf, localRuns, writtenBetween } from "./call_order.ts";
import { addRun, commandId, type RecordedRun, RUNNING } from "./ledger.ts";
import { type Snapshot, takeSnapshot, UNKNOWN_CONTENT } from "./snapshots.ts";

const MAX_COMMAND_LENGTH = 1000;
const MAX_RUNNING_BYTES = 2 ** 16;
/** With one of these a command only says what it would do, or succeeds whatever happens. */
const REHEARSES =
  /^--(?:help|version|dry-run|dryrun|just-print|collect-only|co|list|list-?[tT]ests|no-run|ignore-errors)$/;
const CANNOT_FAIL = /^(?:cd|pushd|popd|export|set|echo|true)$/;
const TAKES_FOLDER = /^(?:make|npm|pnpm|yarn|bun)$/;

/** Whether the run really does one of the commands. */
export function does(run: Run, commands: string[]): boolean {
  const rehearses = (arg: string): boolean => REHEARSES.test(arg) || (run.program === "make" && /^-[inqt]$/.test(arg));
  return commands.some((command) =>
    isCommand(command, run) && !run.args.some((arg) => rehearses(arg) && !command.includes(` ${arg}`))
  );
}

/** Where the run does its work. */
export function folderOf({ program, args, cwd }: Run): string {
  const names = ["-C", "--directory", "--prefix", "--dir", "--cwd"];
  const named = TAKES_FOLDER.test(program) ? parseOptions(args, names.join(" ")).value(...names) : undefined;
  return named && isKnown(cwd + named) ? resolve(cwd, named) : cwd;
}

/** How a run went, in a call that has ended. */
export function resultOf(
  { event, result, shell }: Pick<Call, "event" | "result" | "shell">,
  run: Run,
): RecordedRun["result"] {
  if (result.isUnknown || result.inBackground || result.interrupted || !listOf(shell.successes).includes(run)) {
    return "unknown";
  }
  if (event === "PostToolUse" && !result.exitCode) return "passed";
  const isAlone = localRuns(shell).every((other) =>
    CANNOT_FAIL.test(other.program) || lineageOf(other).includes(run) || lineageOf(run).includes(other)
  );
  // A shell exits with 126 or 127 where it could not start the program.
  return isAlone && !!result.exitCode && result.exitCode < 126 ? "failed" : "unknown";
}

/** The top of the work tree that the run works in, if that is one of the project's. */
export function topOf({ root, repository }: Project, run: Run): string | undefined {
  const folder = folderOf(run);
  if (!isKnown(folder)) return undefined;
  if (!repository) return isInside(folder, root) ? root : undefined;
  const found = findRepository(folder);
  return found && realPath(found.commonDir) === realPath(repository.commonDir) ? found.top : undefined;
}

interface Ending extends Pick<RecordedRun, "result" | "session" | "does"> {
  content(top: string): Snapshot;
  masked(text: string): string;
}

function recordRun(project: Project, run: Run, { content, masked, ...known }: Ending): void {
  const top = topOf(project, run);
  if (top === undefined) return;
  const variables = Object.entries(run.env).map(([name, value]) => `${name}=${shellLine([shown(value)])} `).join("");
  const words = shellLine([run.program, ...run.args].map(shown));
  const command = excerpt(masked(variables) + masked(words), MAX_COMMAND_LENGTH);
  const snapshot = known.result !== "unknown" && project.repository ? content(top) : undefined;
  addRun(project, { program: run.program, command, folder: relative(top, folderOf(run)), ...known }, snapshot);
}

/** For a script that has run a shell line itself, and so knows its exit status. */
export function recordLine(
  { project, cwd, env, session }: Pick<Call, "project" | "cwd" | "env" | "session">,
  line: string,
  exitCode: number,
  content: (top: string) => Snapshot,
): void {
  const shell = readShell(line, { cwd, env, root: project.root });
  const ended = {
    event: "PostToolUse",
    shell,
    result: { exitCode, interrupted: false, inBackground: false, overwrote: false },
  };
  for (const run of localRuns(shell).filter(({ program }) => !CANNOT_FAIL.test(program))) {
    const result = resultOf(ended, run);
    if (result !== "unknown") recordRun(project, run, { result, session, content, masked: maskCommand });
  }
}

const runningFile = ({ project, id }: Call): string => join(project.state, RUNNING.folder, recordName(id ?? "unnamed"));

/** The paths that were changed behind the run's back: later in its call, or by other calls while it ran. */
export function unseenBy(call: Call, run: Run): string[] {
  return [
    ...writtenBetween(call, run),
    ...readText(runningFile(call))?.split("\n").filter((path) => path[0] === "/") ?? [],
  ];
}

function withoutKnowing(top: string, { base, files }: Snapshot, paths: string[]): Snapshot {
  const deleted = Object.keys(files).filter((name) => paths.some((path) => isInside(join(top, name), path)));
  const unknown = [...filesAt(top, paths), ...deleted].map((name) => [name, UNKNOWN_CONTENT]);
  return { base, files: { ...files, ...Object.fromEntries(unknown) } };
}

export function runsAmong(call: Call, commands: string[]): Run[] {
  return commands.length ? localRuns(call.shell).filter((run) => does(run, commands)) : [];
}

/** The commands that each run does, until it is recorded. Rules and takt may wait for the same run. */
const awaited = new WeakMap<Run, string[]>();

function beforeCall(call: Call, runs: Run[]): Effect[] {
  const { project, changes } = call;
  const folder = join(project.state, RUNNING.folder);
  const others = changes.length && exists(folder) ? entriesOf(folder).map(({ name }) => join(folder, name)) : [];
  const noteWrites = (): void => {
    const paths = changes.filter(({ path, metadata }) => !metadata && isKnown(path)).map(({ path }) => path).join("\n");
    for (const file of others) if (paths && file !== runningFile(call)) appendLine(file, paths, MAX_RUNNING_BYTES);
  };
  const begin = (): void => {
    openState(project, RUNNING.folder);
    replaceFile(runningFile(call), "v 1\n");
  };
  return [...others.length ? [{ run: noteWrites }] : [], ...runs.length ? [{ run: begin }] : []];
}

/** What a hook returns before and after each call, so that the ledger knows of these commands. */
export function runEffects(call: Call, commands: string[]): Effect[] {
  if (commands.length === 0) return [];
  const runs = runsAmong(call, commands);
  if (call.event === "PreToolUse") return beforeCall(call, runs);
  if (runs.length === 0) return [];
  const unseen = runs.map((run) => unseenBy(call, run));
  for (const run of runs) {
    awaited.set(run, [...awaited.get(run) ?? [], ...commands.filter((command) => does(run, [command]))]);
  }
  const masked = (text: string): string => call.masked(text);
  const record = (): void => {
    const taken = new Map<string, Snapshot>();
    for (const [index, run] of runs.entries()) {
      const content = (top: string): Snapshot => {
        if (!taken.has(top)) taken.set(top, takeSnapshot(top));
        return withoutKnowing(top, taken.get(top)!, unseen[index]);
      };
      const ids = awaited.get(run)?.map(commandId);
      if (!awaited.delete(run)) continue;
      recordRun(call.project, run, { result: resultOf(call, run), session: call.session, does: ids, content, masked });
    }
    removeFile(runningFile(call));
  };
  return [{ run: record }];
}
