/** What a call may do to guarded files, as it is noted before the call runs. */
import { readdirSync } from "node:fs";
import { isKnown } from "#kit/activity.ts";
import { onlyReadsOrRepairs, riegelVerb } from "#kit/engine/riegel_calls.ts";
import { stampOf } from "#kit/fs/file_stamp.ts";
import { isFolder } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { gitCalls } from "#kit/git.ts";
import type { Call } from "#kit/hook.ts";
import { type CallRecord, pidSpace } from "#kit/project/open_calls.ts";
import type { Project } from "#kit/project/project.ts";
import { touchedPath } from "#kit/shell/access_match.ts";
import { guardedPlaces } from "./guarded_paths.ts";

/** Programs that write git hooks as part of their job. */
const HOOK_MANAGERS = "npm pnpm yarn bun husky lefthook pre-commit pre_commit prek overcommit simple-git-hooks".split(
  " ",
);
/** Git verbs that put other content into the work tree. */
const MOVERS = "pull merge checkout switch rebase cherry-pick revert stash reset restore bisect clean sparse-checkout"
  .split(" ");

/** The install that is running, and the work tree that the call is made in. */
export function rootsOfCall(call: Call): string[] {
  const { root } = call.project;
  if (call.cwd === root) return [root];
  const nearest = call.roots().filter((each) => isInside(call.cwd, each)).sort((a, b) => b.length - a.length)[0];
  return [...new Set([root, nearest ?? root])];
}

/** If such a call runs, write_guard or a human has let it. A sweep over the project names nothing. */
function namedPaths(call: Call): string[] {
  const exact = call.changes.filter(({ blind, metadata, pick, path, by, tree }) =>
    !blind && !metadata && !pick && isKnown(path) && !(by === "git" && tree)
  );
  const places = exact.length ? call.roots().flatMap((root) => guardedPlaces(call, root)) : [];
  return exact.flatMap((access) =>
    places.flatMap((place) => {
      const hit = touchedPath(access, place, call);
      return hit === undefined ? [] : access.tree ? access.path : hit;
    })
  );
}

/** Whether all that the call does to files is known. */
function isTransparent(call: Call): boolean {
  if (call.kind !== "shell") return call.kind !== "mcp";
  const { runs, unknown } = call.shell;
  return onlyReadsOrRepairs(call) ||
    (unknown.length === 0 && runs.every(({ effect }) => effect === "none") &&
      call.changes.every(({ blind, pick, path }) => !blind && !pick && isKnown(path)));
}

/** How long the trace is, so that a cut shows. */
export function traceExtent({ state }: Project): NonNullable<CallRecord["trace"]> {
  const names = isFolder(`${state}/trace`)
    ? readdirSync(`${state}/trace`).filter((name) => name.endsWith(".jsonl"))
    : [];
  const newest = names.reduce<string | undefined>((last, name) => last && last > name ? last : name, undefined);
  return { count: names.length, newest, size: newest ? stampOf(`${state}/trace/${newest}`)?.size ?? 0 : 0 };
}

const noted = new WeakMap<Call, CallRecord | undefined>();

/** Undefined for a call that can change no guarded file. */
export function recordFor(call: Call): CallRecord | undefined {
  if (noted.has(call)) return noted.get(call);
  const [names, transparent, { runs, unknown }] = [namedPaths(call), isTransparent(call), call.shell];
  const pid = Number(call.env[call.host.processVariable]) || undefined;
  const record = transparent && names.length === 0 ? undefined : {
    v: 2 as const,
    session: call.session,
    agent: call.agentId,
    agent_type: call.agentType,
    pid,
    pid_space: pid ? pidSpace() : undefined,
    roots: rootsOfCall(call),
    names,
    transparent,
    only_git: unknown.length === 0 && runs.every(({ effect }) => effect !== "opaque") &&
      gitCalls(call.shell).some(({ verb }) => MOVERS.includes(verb)),
    manages_hooks: runs.some(({ program, args }) =>
      HOOK_MANAGERS.includes(program) && !/^(?:test|run|exec)$/.test(args[0])
    ),
    undoes: runs.some((run) => riegelVerb(run)?.verb === "undo") || undefined,
    trace: traceExtent(call.project),
  };
  noted.set(call, record);
  return record;
}
