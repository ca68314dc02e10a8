/** Snapshots of the guarded files. Stats show cheaply that nothing has changed; content is hashed only when they differ. */
import type { HookSummary } from "#kit/engine/host.ts";
import { type Infer, z } from "#kit/formats/schema.ts";
import { stampOf } from "#kit/fs/file_stamp.ts";
import { entriesOf, peek, statOf } from "#kit/fs/files.ts";
import { includesPath } from "#kit/globs/path_patterns.ts";
import type { Call } from "#kit/hook.ts";
import { isUnlisted } from "#kit/install/manifest.ts";
import type { Project } from "#kit/project/project.ts";
import { recordKind } from "#kit/project/records.ts";
import { ABSENT, type Change, stateOf } from "#kit/project/tamper_alerts.ts";
import { traceFiles } from "#kit/project/trace.ts";
import { sha256 } from "#kit/util/hash.ts";
import { type Guarded, guardedPlaces } from "./guarded_paths.ts";
import { codeList, isCode } from "./installed_code.ts";

/** For each guarded place. What lies beyond is left unwatched, and the user is told. */
const MAX_WATCHED = 2000;
const MAX_SEARCHED = 50_000;
const FOLDER = "folder";

function snapshotSchema() {
  const summary = z.object({
    broken: z.optional(z.string()),
    switches: z.array(z.string()),
    hooks: z.array(z.object({ identity: z.string(), event: z.string(), ours: z.boolean() })),
  });
  return z.object({
    v: z.literal(1),
    root: z.string(),
    /** For each path, its stat and its state, with a space between. */
    files: z.record(z.string(), z.string()),
    /** What `codeList` gave. */
    code: z.optional(z.string()),
    stances: z.record(z.string(), summary),
    unwatched: z.array(z.string()),
    /** The trace's folder: its stat, how many files it has and the newest. Listing a year of them takes too long for each call. */
    trace: z.optional(z.object({ stat: z.string(), count: z.number(), newest: z.optional(z.string()) })),
  });
}

export type Snapshot = Infer<ReturnType<typeof snapshotSchema>>;

/** How each work tree looked when it was last seen. */
export const baselines = recordKind("baselines", snapshotSchema, { days: 90 });

/** How things stood before a call that is still running. */
export const runningCalls = recordKind("calls", () =>
  z.object({
    v: z.literal(1),
    session: z.optional(z.string()),
    trees: z.array(z.object({ snapshot: snapshotSchema(), reflogSize: z.number(), stash: z.optional(z.string()) })),
    trace: z.object({ count: z.number(), newest: z.optional(z.string()), size: z.number() }),
  }), { days: 1 });

function statKey(path: string): string {
  const stat = stampOf(path);
  return stat ? `${stat.ino}:${stat.size}:${stat.mtimeMs}:${stat.ctimeMs}` : "-";
}

const stateIn = (entry: string | undefined): string => entry?.slice(entry.indexOf(" ") + 1) ?? ABSENT;

export function isCurrent({ files }: Snapshot): boolean {
  for (const path in files) if (!files[path].startsWith(`${statKey(path)} `)) return false;
  return true;
}

/** Lists the trace's folder only if it has changed since `earlier`. */
export function traceExtent(project: Project, earlier?: Snapshot): NonNullable<Snapshot["trace"]> {
  const stat = statKey(`${project.state}/trace`);
  if (earlier?.trace?.stat === stat) return earlier.trace;
  const files = traceFiles(project);
  return { stat, count: files.length, newest: files.at(-1) };
}

/** A place's files, and the folders in which a new file must be noticed. */
function watchedIn(place: Guarded, root: string): { paths: string[]; complete: boolean } {
  const paths = place.base === root ? [] : [place.base];
  const folders = [place.base];
  let searched = 0;
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      const path = `${folder}/${entry.name}`;
      if (/^(?:node_modules|\.git|\.venv)$|\.sample$/.test(entry.name)) continue;
      if (entry.name !== "manifest.json" && isUnlisted(path.slice(root.length + 1))) continue;
      if (place.category === "install" && isCode(path.slice(root.length + 1))) continue;
      if (entry.isDirectory()) folders.push(path);
      if (includesPath(place, path)) paths.push(path);
      if (paths.length > MAX_WATCHED || ++searched > MAX_SEARCHED) return { paths, complete: false };
    }
  }
  return { paths, complete: true };
}

/** Looks again, and takes over from `earlier` the state of every file whose stat is unchanged. */
export function takeSnapshot(call: Call, root: string, earlier?: Snapshot): Snapshot {
  const snapshot: Snapshot = { v: 1, root, files: {}, code: codeList(root), stances: {}, unwatched: [] };
  snapshot.trace = traceExtent(call.project, earlier);
  for (const place of guardedPlaces(call, root)) {
    if (place.category === "records" || place.category === "git config") continue;
    const { paths, complete } = watchedIn(place, root);
    if (!complete) snapshot.unwatched.push(place.base);
    for (const path of paths) {
      const key = statKey(path);
      const known = earlier?.files[path];
      snapshot.files[path] = known?.startsWith(`${key} `)
        ? known
        : `${key} ${statOf(path)?.isDirectory() ? FOLDER : stateOf(path)}`;
    }
    if (place.host) {
      snapshot.stances[place.base] = withoutValues(place.host.offSwitches.summarize(peek(place.base) ?? ""));
    }
  }
  return snapshot;
}

/** A hook's command line may hold a secret, so only its hash is stored. */
function withoutValues(summary: HookSummary): HookSummary {
  return {
    ...summary,
    hooks: summary.hooks.map((hook) => ({ ...hook, identity: sha256(hook.identity).slice(0, 16) })),
  };
}

/** The files whose content differs. `now` may watch other paths than `before` did, as when the settings have changed. */
export function changesBetween(before: Snapshot, now: Snapshot): Change[] {
  const file = (state: string): string => state === FOLDER ? ABSENT : state;
  return Object.keys({ ...before.files, ...now.files }).map((path) => ({
    path,
    before: file(stateIn(before.files[path])),
    after: path in now.files ? file(stateIn(now.files[path])) : statOf(path)?.isDirectory() ? ABSENT : stateOf(path),
  })).filter((change) => change.before !== change.after);
}
