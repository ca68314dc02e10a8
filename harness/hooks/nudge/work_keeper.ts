/**
 * Keeps copies of uncommitted work for `undo`, and says so when a call has wiped work that it did not name. The host
 * waits for a copy only before a call that is known to destroy something. Any other is taken in the background.
 */
import { execPath } from "node:process";
import { isKnown, type Run } from "#kit/activity.ts";
import { exists, peek, removeFile, statOf } from "#kit/fs/files.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { type GitCall, gitCalls } from "#kit/git.ts";
import { type Call, type Effect, nudge, runIfMain, type Verdict } from "#kit/hook.ts";
import { codeRootOf } from "#kit/project/installs.ts";
import { layoutAt } from "#kit/project/layout.ts";
import { recordName } from "#kit/project/records.ts";
import { childProcess } from "#kit/util/lazy.ts";
import { resolve } from "#kit/util/path.ts";
import { isThrowaway, overwrites } from "../../lib/losses/changes.ts";
import { causeOf, enqueue, markerOf } from "../../lib/undo/causes.ts";
import { FAILED, namesIn, pathIn, treeAround, treeName, treeOf, writeIn } from "../../lib/undo/folder.ts";
import { pause } from "../../lib/undo/lock.ts";

const KEEPER = ["undo", "--keep"];
/** The copy after a prompt or an edit is done long before a model answers. This is for one that answers at once. */
const MAX_WAIT_MS = 3000;

const isOpaque = ({ effect }: Run): boolean => effect === "opaque";
const runsUnseen = (call: Call): boolean => call.kind === "mcp" || call.shell.runs.some(isOpaque);
const sampleOf = (call: Call): string => pathIn(call.project.repository!, "trees", `${treeName(treeOf(call))}.list`);

function mayChangeFiles(call: Call): boolean {
  return call.kind === "mcp" || call.changes.length > 0 || call.shell.runs.some(({ effect }) => effect !== "none");
}

/** What git would discard beyond the paths that it names. */
function discardedBy(git: GitCall): string[] {
  const { verb, operands, cwd } = git;
  const isForced = git.has("-f", "--force", "--discard-changes", "--hard", "--merge", "--reset", "-R", "--reverse");
  if (verb === "worktree") return isForced && operands[0] === "remove" ? [resolve(cwd, operands[1] ?? ".")] : [];
  const discards = verb === "clean" || (verb === "stash" && /^(?:drop|clear)$/.test(operands[0])) ||
    (isForced && /^(?:reset|checkout|switch|read-tree|checkout-index|submodule|apply)$/.test(verb));
  return discards ? [cwd] : [];
}

/** For each work tree, the paths at which the call is known to destroy something. */
function targetsOf(call: Call): Map<string, string[]> {
  const destroyed = call.changes.filter((each) =>
    each.kind === "delete" ? !each.moved : overwrites(each) || each.blind || (each.by === "git" && !each.metadata)
  );
  const targets = new Map<string, string[]>();
  const add = (path: string, isWhole: boolean): void => {
    const top = isKnown(path) && statOf(path, false) ? treeAround(path, call) : undefined;
    if (top && !isThrowaway(path.slice(top.length))) {
      targets.set(top, [...targets.get(top) ?? [], isWhole ? top : path]);
    }
  };
  for (const { path, keepsLink } of destroyed) {
    if (isKnown(path) && exists(path)) add(realPath(path, !keepsLink), false);
  }
  for (const path of gitCalls(call.shell).flatMap(discardedBy)) add(path, true);
  return targets;
}

function awaitCopies(call: Call): void {
  const repository = call.project.repository!;
  for (const end = Date.now() + MAX_WAIT_MS; namesIn(repository, "due").length > 0 && Date.now() < end;) pause();
  for (const name of namesIn(repository, "due")) removeFile(pathIn(repository, "due", name));
}

function startKeeper({ project }: Call): void {
  const script = `${layoutAt(codeRootOf(project.root)).code}/scripts/${KEEPER[0]}.js`;
  if (!exists(script)) return;
  const options = { cwd: project.root, detached: true, stdio: "ignore" as const };
  childProcess().spawn(execPath, [script, ...KEEPER.slice(1)], options).on("error", () => {}).unref();
}

async function before(call: Call): Promise<Effect[]> {
  const targets = targetsOf(call);
  const waits = runsUnseen(call) && namesIn(call.project.repository!, "due").length > 0;
  const { keepBefore } = targets.size ? await import("../../lib/undo/keep.ts") : {};
  return [
    ...waits ? [{ run: () => awaitCopies(call) }] : [],
    ...keepBefore ? [{ run: () => keepBefore(call, targets) }] : [],
  ];
}

async function after(call: Call): Promise<Verdict[]> {
  const repository = call.project.repository!;
  const cause = causeOf(call, Date.now());
  const sample = cause.kind === "call" && runsUnseen(call)
    ? peek(sampleOf(call))?.split("\n").filter(Boolean)
    : undefined;
  if (!sample?.some((path) => !statOf(path)?.size)) {
    const run = (): void => {
      enqueue(repository, cause);
      if (cause.kind !== "call") writeIn(repository, "due", cause.marker, "");
      startKeeper(call);
    };
    return [{ effects: [{ run }] }];
  }
  const [{ keepAfter, wipedBy }, { telling }] = [
    await import("../../lib/undo/keep.ts"),
    await import("../../lib/undo/messages.ts"),
  ];
  const records = wipedBy(cause, call);
  const run = (): void => (enqueue(repository, cause), keepAfter(call, records.map(({ id }) => id)));
  return [...records.map((record) => telling(record, call)), { effects: [{ run }] }];
}

/** What the background has found since the session's last event. */
async function untold(call: Call): Promise<Verdict[]> {
  const repository = call.project.repository!;
  const prefix = `${recordName(call.session ?? "")}.`;
  const names = namesIn(repository, "untold").filter((name) =>
    name.startsWith(prefix) || (name === FAILED && !call.tool)
  );
  if (names.length === 0) return [];
  const [{ readRecord }, { telling }] = [
    await import("../../lib/undo/records.ts"),
    await import("../../lib/undo/messages.ts"),
  ];
  return names.map((name) => {
    const record = readRecord(repository, name.slice(prefix.length));
    const notice = name === FAILED
      ? `Copies of uncommitted work could not be taken. \`${call.riegel("undo")}\` says why.`
      : undefined;
    return {
      notice,
      ...record && telling(record, call),
      effects: [{ always: true, run: () => removeFile(pathIn(repository, "untold", name)) }],
    };
  });
}

export const hook = nudge({
  purpose: "Keeps copies of uncommitted work for undo, and says when a call has wiped work that it did not name.",
  on: {
    SessionStart: ["*"],
    UserPromptSubmit: ["*"],
    PreToolUse: ["shell"],
    PostToolUse: ["shell", "write", "mcp"],
    PostToolUseFailure: ["shell"],
    Stop: ["*"],
  },
  needsPast: "the files as they were before and after each call",
  needsEnd: () => false,
  atEnd(call) {
    const { repository } = call.project;
    if (!repository || !mayChangeFiles(call)) return undefined;
    return {
      unlessGone: runsUnseen(call) ? sampleOf(call) : undefined,
      marks: call.kind === "write" ? pathIn(repository, "due", markerOf(call)) : undefined,
      starts: [...KEEPER, "--ended"],
    };
  },
  async judge(call) {
    if (!call.project.repository) return;
    if (call.event === "PreToolUse") return [...await untold(call), { effects: await before(call) }];
    const looks = call.tool ? mayChangeFiles(call) : call.event !== "Stop";
    return [...await untold(call), ...looks ? await after(call) : []];
  },
});

runIfMain(import.meta, hook);
