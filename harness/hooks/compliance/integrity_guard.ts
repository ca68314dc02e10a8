/**
 * Notices when a command that could not be read has changed a guarded file, and then refuses further writes.
 * It compares before and after each call. What changes between calls is a human's doing: traced, and accepted.
 */
import { onlyReadsOrRepairs, riegelVerb } from "#kit/engine/riegel_calls.ts";
import { peek, readBytes, statOf } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { gitCalls } from "#kit/git.ts";
import { committedFiles, git } from "#kit/git/process.ts";
import { findRepository } from "#kit/git/repository.ts";
import { includesPath } from "#kit/globs/path_patterns.ts";
import { type Call, compliance, deny, type Effect, type Rule, runIfMain, type Verdict } from "#kit/hook.ts";
import { readManifest } from "#kit/install/manifest.ts";
import { DISPLACED } from "#kit/install/restore_copy.ts";
import { LAYOUT, layoutAt } from "#kit/project/layout.ts";
import { treeKey } from "#kit/project/project.ts";
import { ABSENT, type Change, LOST, trips } from "#kit/project/tamper_alerts.ts";
import { touchedPath } from "#kit/shell/access_match.ts";
import { contentHash } from "#kit/util/hash.ts";
import { join, relative } from "#kit/util/path.ts";
import { guardedPlaces } from "../../lib/integrity/guarded_paths.ts";
import { codeChanges } from "../../lib/integrity/installed_code.ts";
import { repeatsShared, weakenings } from "../../lib/integrity/settings_weakening.ts";
import {
  baselines,
  changesBetween,
  isCurrent,
  runningCalls,
  type Snapshot,
  takeSnapshot,
  traceExtent,
} from "../../lib/integrity/snapshots.ts";

const TAMPERING: Rule = {
  id: "tampering",
  purpose: "Allows only reading and repair after a command that could not be read has changed a guarded file.",
  stops: [{ scenario: "a shell write after a trip" }],
  passes: [{ scenario: "a human's edit between calls" }, { scenario: "repair after a trip" }],
};

const MAX_NAMED = 5;
/** Git verbs that put other content into the work tree. */
const MOVERS = "pull merge checkout switch rebase cherry-pick revert stash reset restore bisect clean sparse-checkout"
  .split(" ");
/** Programs that write git hooks as part of their job. */
const HOOK_MANAGERS = "npm pnpm yarn bun husky lefthook pre-commit pre_commit prek overcommit simple-git-hooks".split(
  " ",
);

/** Where git stood before a call. */
type GitMarks = { reflogSize: number; stash?: string };

const callId = ({ id }: Call): string => id ?? "unnamed";
const keyOf = (call: Call, root: string): string => treeKey({ ...call.project, root });
const reflogOf = (root: string): string => join(findRepository(root)?.gitDir ?? root, "logs/HEAD");

function named(call: Call, paths: string[]): string {
  const rest = paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : "";
  return paths.slice(0, MAX_NAMED).map((path) => call.show(path)).join(", ") + rest;
}

/** The install that is running, and the work tree that the call is made in. */
function watchedRoots(call: Call): string[] {
  const { root } = call.project;
  if (call.cwd === root) return [root];
  const nearest = call.roots().filter((each) => isInside(call.cwd, each)).sort((a, b) => b.length - a.length)[0];
  return [...new Set([root, nearest ?? root])];
}

function tripped(call: Call, root: string, paths: string[]): Verdict {
  return deny(
    `A command that Riegel could not read has changed ${named(call, paths)}, so only reading is allowed for now`,
    `Run \`${
      call.riegel("repair", root)
    }\` and tell the user. They can keep the change with \`${LAYOUT.launcher} accept_change\`.`,
    TAMPERING,
  );
}

function accepted(call: Call, changes: Change[], when: string): void {
  const note = `${named(call, changes.map(({ path }) => path))} changed ${when}`;
  if (changes.length) {
    call.trace("change_accepted", {
      hook: "integrity_guard",
      note,
      ...(when === "between calls" && { target: undefined }),
    });
  }
}

function lastSeen(call: Call, root: string): Snapshot | undefined {
  try {
    const baseline = baselines.read(call.project, keyOf(call, root));
    return baseline?.root === root ? baseline : undefined;
  } catch {
    // It only saves work, and is made anew.
    return undefined;
  }
}

function before(call: Call): Verdict[] {
  const { project } = call;
  const roots = watchedRoots(call);
  const effects: Effect[] = call.trips().filter(({ paths }) => paths.length === 0).map(({ id }) => ({
    run: () => trips.remove(project, id),
  }));
  const open = call.trips().filter(({ root, paths }) => roots.includes(root) && paths.length > 0);
  const objects = open.length > 0 && call.event === "PreToolUse" && call.kind !== "mcp" && !onlyReadsOrRepairs(call);
  const verdicts = objects ? open.map(({ root, paths }) => tripped(call, root, paths)) : [];
  if (call.kind === "write") return [...verdicts, { effects }];
  const trees = roots.map((root) => {
    const baseline = lastSeen(call, root);
    const snapshot = baseline && call.event === "PreToolUse" && isCurrent(baseline) &&
        traceExtent(project, baseline) === baseline.trace
      ? baseline
      : takeSnapshot(call, root, baseline);
    if (snapshot !== baseline) {
      const changes = baseline ? changesBetween(baseline, snapshot) : [];
      effects.push({ run: () => baselines.replace(project, keyOf(call, root), snapshot) }, {
        run: () => accepted(call, changes, "between calls"),
      });
      if (snapshot.unwatched.length) {
        verdicts.push({
          notice: `integrity_guard watches only part of ${named(call, snapshot.unwatched)}: too many files.`,
        });
      }
    }
    const stash = project.repository && peek(join(project.repository.commonDir, "refs/stash"))?.trim();
    return { snapshot, reflogSize: statOf(reflogOf(root))?.size ?? 0, stash };
  });
  if (call.event !== "SessionStart") {
    const { count, newest } = trees[0].snapshot.trace!;
    const trace = { count, newest, size: statOf(newest ?? "")?.size ?? 0 };
    effects.push({
      run: () => runningCalls.replace(project, callId(call), { v: 1, session: call.session, trees, trace }),
    });
  }
  return [...verdicts, { effects }];
}

/** The changes that git brought in from a commit which this call did not make itself. */
function broughtByGit(call: Call, root: string, changes: Change[], { reflogSize, stash }: GitMarks): Change[] {
  const moves = (readBytes(reflogOf(root))?.subarray(reflogSize).toString() ?? "").split("\n").filter(Boolean);
  const moved = gitCalls(call.shell).some(({ verb }) => MOVERS.includes(verb));
  if (!moved && moves.length === 0) return [];
  if (moved && call.shell.unknown.length === 0 && call.shell.runs.every(({ effect }) => effect !== "opaque")) {
    return changes;
  }
  const listed = (...range: string[]): string[] =>
    git(root, ["diff", "--name-only", "--relative", "-z", ...range])?.split("\0") ?? [];
  const own = moves.filter((line) => /\t(?:commit(?! \(merge)|am:)/.test(line)).flatMap((line) =>
    listed(...line.split(" ", 2))
  );
  const pending = ["MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD"].flatMap((head) => listed("HEAD", head, "--"));
  const start = moves[0]?.split(" ")[0];
  const incoming = start ? listed(start, "HEAD") : [];
  const names = changes.map(({ path }) => relative(root, path));
  const committed = committedFiles(root, names);
  const unstashes = stash &&
    gitCalls(call.shell).some(({ verb, operands }) => verb === "stash" && /^(?:pop|apply)$/.test(operands[0]));
  const stashed = unstashes ? committedFiles(root, names, stash) : undefined;
  return changes.filter(({ path, after }) => {
    const name = relative(root, path);
    if (stashed?.has(name) && contentHash(stashed.get(name)!) === after) return true;
    const bytes = committed.get(name);
    const asCommitted = bytes
      ? contentHash(bytes) === after && (moved || incoming.includes(name))
      : after === ABSENT && incoming.includes(name);
    return !own.includes(name) && (asCommitted || pending.includes(name));
  });
}

/** Whether the command itself named the path, so that a human or the settings have let that change through. */
function isNamed(path: string, call: Call): boolean {
  return call.changes.filter(({ blind, metadata, pick }) => !blind && !metadata && !pick).some((access) =>
    (!!access.tree && isInside(path, access.path)) || touchedPath(access, { base: path }, call) !== undefined
  );
}

function manifestHash(root: string, path: string): string | undefined {
  return isInside(path, layoutAt(root).code) && statOf(layoutAt(root).manifest)
    ? readManifest(root).files[relative(root, path)] ?? ABSENT
    : undefined;
}

/** Whether a change is harmless, or is accounted for without git. */
function isExplained(change: Change, call: Call, earlier: Snapshot, now: Snapshot): boolean {
  const { path } = change;
  if (path in earlier.stances && path in now.stances) {
    if (
      weakenings(earlier.stances[path], now.stances[path], repeatsShared(path)).every(({ foreign }) => foreign)
    ) return true;
  }
  if (guardedPlaces(call, now.root).some((place) => place.category === "git hooks" && includesPath(place, path))) {
    const managed = call.shell.runs.some(({ program, args }) =>
      HOOK_MANAGERS.includes(program) && !/^(?:test|run|exec)$/.test(args[0])
    );
    if (change.before === ABSENT || (managed && change.after !== ABSENT)) return true;
  }
  const repairs = call.shell.runs.some((run) => riegelVerb(run)?.verb === "repair");
  return isNamed(path, call) || (repairs && manifestHash(now.root, path) === change.after);
}

function after(call: Call): Verdict[] {
  const { project } = call;
  const record = runningCalls.read(project, callId(call));
  if (!record) {
    const note = "there is no record of how things stood before this call";
    return [{
      notice: `integrity_guard could not check this call: ${note}.`,
      effects: [{ run: () => call.trace("gate_skip", { hook: "integrity_guard", note }) }],
    }];
  }
  const verdicts: Verdict[] = [{ effects: [{ run: () => runningCalls.remove(project, callId(call)) }] }];
  const trip = (root: string, changes: Change[]): void => {
    const id = `${callId(call)}-${Date.now()}-${verdicts.length}`;
    const run = (): void => trips.replace(project, id, { v: 1, root, changes });
    verdicts.push({ ...tripped(call, root, changes.map(({ path }) => path)), effects: [{ run }] });
  };
  for (const { snapshot, ...marks } of record.trees) {
    const { root } = snapshot;
    const code = codeChanges(root, snapshot.code ?? "", runningCalls.writtenAt(project, callId(call)));
    if ((code.length === 0 && isCurrent(snapshot)) || !statOf(root)) continue;
    const now = takeSnapshot(call, root, snapshot);
    const changes = [...changesBetween(snapshot, now), ...code];
    const open = onlyReadsOrRepairs(call) ? [] : changes.filter((change) => !isExplained(change, call, snapshot, now));
    const fromGit = open.length ? broughtByGit(call, root, open, marks) : [];
    const unexplained = open.filter((change) => !fromGit.includes(change));
    const fine = changes.filter((change) => !unexplained.includes(change));
    verdicts.push({
      effects: [{ run: () => baselines.replace(project, keyOf(call, root), now) }, {
        run: () => accepted(call, fine, "during this call"),
      }],
    });
    if (unexplained.length) trip(root, unexplained);
  }
  const { count, newest, size } = record.trace;
  const left = traceExtent(project, record.trees[0]?.snapshot).count;
  if (newest && (left < count || (statOf(newest)?.size ?? -1) < size) && !isNamed(newest, call)) {
    trip(project.root, [{ path: join(project.state, "trace"), before: `${count} files`, after: LOST }]);
  }
  return verdicts;
}

export const hook = compliance({
  purpose: "Refuses further writes after a command that could not be read has changed a guarded file.",
  records: [runningCalls, baselines, trips, DISPLACED],
  needsPast: "the guarded files before and after each call",
  rules: [TAMPERING],
  on: {
    SessionStart: ["*"],
    PreToolUse: ["shell", "write", "mcp"],
    PostToolUse: ["shell", "mcp"],
    PostToolUseFailure: ["shell", "mcp"],
  },
  judge: (call) => call.event.startsWith("PostToolUse") ? after(call) : before(call),
});

runIfMain(import.meta, hook);
