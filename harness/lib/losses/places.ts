/** Whose a path is, going by where it lies. Paths are given with their links resolved. */
import { homeFolder, isInside, realPath, tempFolders } from "#kit/fs/real_path.ts";
import type { Call } from "#kit/hook.ts";
import { join } from "#kit/util/path.ts";

const CACHES = [".cache", "Library/Caches", ".npm", ".gradle/caches"];

export interface Zone {
  kind: "project" | "temp" | "home" | "system";
  folder: string;
}

const known = new WeakMap<Call, Zone[]>();

function zonesOf(call: Call): Zone[] {
  const { root, repository } = call.project;
  const zone = (kind: Zone["kind"]) => (folder: string): Zone => ({ kind, folder });
  return [
    ...[repository?.top ?? root, ...call.roots()].map((folder) => realPath(folder)).map(zone("project")),
    zone("home")(realPath(homeFolder(call.env))),
    ...tempFolders(call.env).map(zone("temp")),
  ].sort((a, b) => b.folder.length - a.folder.length);
}

/** The innermost folder decides: a home or a project may itself lie in a temp folder. Every work tree is the project. */
export function zoneOf(path: string, call: Call): Zone {
  if (!known.has(call)) known.set(call, zonesOf(call));
  return known.get(call)!.find(({ folder }) => isInside(path, folder)) ?? { kind: "system", folder: "/" };
}

export function isOutside(path: string, call: Call): boolean {
  const { kind } = zoneOf(path, call);
  return kind === "home" || kind === "system";
}

/** Clearing a cache costs only the time to fill it again. */
export function isCache(path: string, call: Call): boolean {
  const home = realPath(homeFolder(call.env));
  return CACHES.some((cache) =>
    isInside(path, join(home, cache)) && !isInside(realPath(call.project.root), join(home, cache))
  );
}
