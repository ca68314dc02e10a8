/** Finds the guarded files that have been touched. Only stamps are compared, and only for equality, so no clock matters. */
import { z } from "#kit/formats/schema.ts";
import { stampOf } from "#kit/fs/file_stamp.ts";
import { entriesOf, statOf } from "#kit/fs/files.ts";
import { includesPath } from "#kit/globs/path_patterns.ts";
import type { Call } from "#kit/hook.ts";
import { isUnlisted } from "#kit/install/manifest.ts";
import { installs } from "#kit/project/installs.ts";
import { LAYOUT, layoutAt } from "#kit/project/layout.ts";
import { treeKey } from "#kit/project/project.ts";
import { recordKind } from "#kit/project/records.ts";
import { trustFolder } from "#kit/project/trust.ts";
import { quickHash } from "#kit/util/hash.ts";
import { basename, relative } from "#kit/util/path.ts";
import { type Guarded, guardedPlaces, ownPart, writeGuardSettings } from "./guarded_paths.ts";

/** For each watch. What lies beyond is left unwatched, and the user is told. */
const MAX_WATCHED = 4000;
const MAX_SEARCHED = 50_000;
const NEVER = /^(?:node_modules|\.git|\.venv)$|\.sample$/;

/** Each watched file costs a stat, so those that no verdict depends on are left to verify_install. */
const NO_VERDICT = new RegExp(
  String
    .raw`_selftest\.[jt]s$|/NOTICES\.txt$|^${LAYOUT.code}/(?:templates|schemas|types)|^${LAYOUT.plugins}/[^/]+/(?!(?:hooks|lib|scripts)(?:/|$)|package\.json$)`,
);

/** Some guarded places of one work tree, which are looked at together. */
export interface Watch {
  name: "settings" | "code" | "others";
  root: string;
  places: Guarded[];
  /** Changes when other files are to be watched. */
  shape: string;
  skips(path: string): boolean;
}

/** The paths and stamps as they were last seen, a line each. It only saves work: without it, every file is hashed. */
export const lastSeen = recordKind(
  "seen",
  () => z.object({ v: z.literal(1), shape: z.string(), paths: z.string(), stamps: z.string() }),
  { days: 90 },
);

export function settingsWatch(root: string): Watch {
  const skips = (path: string): boolean => isUnlisted(path.slice(root.length + 1));
  return { name: "settings", root, places: [{ base: layoutAt(root).settings, category: "install" }], shape: "", skips };
}

function codeWatch(root: string): Watch {
  const { code, settings, manifest } = layoutAt(root);
  const skips = (path: string): boolean =>
    path === settings || NO_VERDICT.test(path.slice(root.length + 1)) ||
    (path !== manifest && isUnlisted(path.slice(root.length + 1)));
  return { name: "code", root, places: [{ base: code, category: "install" }], shape: "", skips };
}

/** The user's settings and trust count in every project, and the user's code where it is what runs. */
export function userWatches(): Watch[] {
  const { home, user, away } = installs;
  const trust: Watch[] = home
    ? [{
      name: "others",
      root: home,
      places: [{ base: trustFolder(), category: "install" }],
      shape: "",
      skips: () => false,
    }]
    : [];
  return [...trust, ...user ? [settingsWatch(user)] : [], ...user && user === away ? [codeWatch(user)] : []];
}

export function watchesOf(call: Call, root: string): Watch[] {
  const { code } = layoutAt(root);
  const places = guardedPlaces(call, root, ["settings", "git hooks", "extra"]);
  const shape = quickHash(
    `${places.map(({ base }) => relative(root, base))} ${call.settings(writeGuardSettings).extra_guarded}`,
  );
  const isForeign = (path: string): boolean =>
    NEVER.test(basename(path)) || path === code || path === call.project.state;
  return [
    ...ownPart(call, root).length ? [settingsWatch(root)] : [],
    ...installs.away ? [] : [codeWatch(root)],
    { name: "others", root, places, shape, skips: isForeign },
  ];
}

function stampText(path: string): string {
  const stamp = stampOf(path, false);
  // A link's own stamp does not show a change to its target.
  const own = stamp && (stamp.mode & 0o170000) === 0o120000 && stampOf(path) || stamp;
  // Deno gives the change time in whole seconds, so that alone would hide a second change within one.
  return own ? `${own.ino}:${own.size}:${own.mtimeMs}:${own.ctimeMs}` : "-";
}

export interface Scan {
  /** The files that are new, gone or touched. */
  touched: string[];
  /** These very places have been looked at before, so a file that is not known is new. */
  isKnown: boolean;
  isComplete: boolean;
  /** Notes what has been seen. Absent when nothing differs. */
  save?(): void;
}

function readSeen(call: Call, id: string): { shape: string; paths: string; stamps: string } | undefined {
  try {
    return lastSeen.read(call.project, id);
  } catch {
    return undefined;
  }
}

/** With `anew`, every file counts as touched. */
export function scan(call: Call, { name, root, places, shape, skips }: Watch, anew = false): Scan {
  const id = `${treeKey({ root, state: call.project.state })}-${name}`;
  const stored = readSeen(call, id);
  const seen = stored?.shape === shape ? stored : undefined;
  const absolute = (path: string): string => path[0] === "/" ? path : `${root}/${path}`;
  const paths = seen?.paths.split("\n").map(absolute) ?? places.map(({ base }) => base);
  const stamps = paths.map(stampText);
  if (!anew && seen?.stamps === stamps.join("\n")) return { touched: [], isKnown: true, isComplete: true };

  const before = seen && !anew ? seen.stamps.split("\n") : [];
  const now = new Map(paths.map((path, index) => [path, stamps[index]]));
  const due = paths.filter((_, index) => before[index] !== stamps[index]);
  const isGuarded = (path: string): boolean => places.some((place) => includesPath(place, path));
  let [searched, isComplete] = [0, true];
  // A new file shows in its folder's stamp, so every folder that a pattern may reach into is watched.
  for (const folder of due) {
    for (
      const entry of statOf(folder, false)?.isDirectory() || places.some(({ base }) => base === folder)
        ? entriesOf(folder)
        : []
    ) {
      const path = `${folder}/${entry.name}`;
      if (now.has(path) || skips(path) || entry.name.includes("\n")) continue;
      isComplete &&= now.size < MAX_WATCHED && ++searched < MAX_SEARCHED;
      if (!isComplete || (!entry.isDirectory() && !isGuarded(path))) continue;
      now.set(path, stampText(path));
      due.push(path);
    }
  }
  const kept = [...now].filter(([path, stamp]) => stamp !== "-" || places.some(({ base }) => base === path));
  const record = {
    v: 1 as const,
    shape,
    paths: kept.map(([path]) => path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path).join("\n"),
    stamps: kept.map(([, stamp]) => stamp).join("\n"),
  };
  const save = (): void => lastSeen.replace(call.project, id, record);
  return { touched: [...new Set(due)].filter(isGuarded), isKnown: !!seen, isComplete, save };
}
