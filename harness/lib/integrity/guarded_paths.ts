/** What agents may not change. write_guard refuses changes to it, and integrity_guard notices those that slip by. */
import type { Host } from "#kit/engine/host.ts";
import { z } from "#kit/formats/schema.ts";
import { isFolder, statOf } from "#kit/fs/files.ts";
import { homeFolder, realPath } from "#kit/fs/real_path.ts";
import { configValue } from "#kit/git/repository.ts";
import { type PathSet, pathSetOf, patternSchema } from "#kit/globs/path_patterns.ts";
import type { Call } from "#kit/hook.ts";
import { hostsOf } from "#kit/hosts/hosts.ts";
import { CACHE_NAME } from "#kit/project/cache_name.ts";
import { installs } from "#kit/project/installs.ts";
import { layoutAt } from "#kit/project/layout.ts";
import { hasSettingsAt, isInstalledAt, stateLinkOf } from "#kit/project/project.ts";
import { settingsFile } from "#kit/project/settings.ts";
import { isTrusted } from "#kit/project/trust.ts";
import { copiesFolder } from "#kit/project/undo_copies.ts";
import { join, relative, resolve } from "#kit/util/path.ts";

export const writeGuardSettings = settingsFile("write-guard.jsonc", () => ({
  extra_guarded: z.optional(z.array(patternSchema())),
}));

export type Category = "install" | "records" | "settings" | "git hooks" | "git config" | "extra";

export interface Guarded extends PathSet {
  category: Category;
  /** For a settings file, the host that reads it. */
  host?: Host;
}

function gitHookFolders({ project, env }: Call, root: string): string[] {
  const { repository } = project;
  if (!repository) return [];
  const top = resolve(root, relative(project.root, repository.top));
  const configured = configValue(repository, "core", "hooksPath", env)?.replace(/^~(?=\/)/, () => homeFolder(env));
  const folders = [configured && resolve(top, configured), join(top, ".husky")];
  // `core.hooksPath=.` or `/dev/null` names no folder of hooks.
  return [
    join(repository.commonDir, "hooks"),
    ...folders.filter((path): path is string => !!path && path !== top && isFolder(path)),
  ];
}

function recordFolders({ project: { root, state, repository } }: Call): string[] {
  if (!repository) return [state];
  const link = stateLinkOf(root, repository);
  // A `state` that is no link to the records is the project's own.
  const isOurs = link && (!statOf(link, false) || realPath(link) === realPath(state));
  return [...isOurs ? [link] : [], state, join(repository.gitDir, CACHE_NAME), copiesFolder(repository)];
}

/** Under an install from elsewhere, a project's `harness/` may be its own business. */
export function ownPart({ project }: Call, root: string): string[] {
  const { code, settings } = layoutAt(root);
  if (!installs.away || isInstalledAt(root)) return [code];
  // In a trusted project, even a first settings file could loosen a guard, and a first install would run.
  return isTrusted(project) ? [settings, layoutAt(root).hooks] : hasSettingsAt(root) ? [settings] : [];
}

/** Settings add to this list, and nothing takes from it. */
const GUARD_LIST: Record<Category, (call: Call, root: string) => (string | Omit<Guarded, "category">)[]> = {
  install: (
    call,
    root,
  ) => [...ownPart(call, root), ...new Set([installs.home, installs.away].flatMap((each) => each ?? []))],
  records: recordFolders,
  settings: (call, root) =>
    hostsOf(call).flatMap((host) => host.offSwitches.files(root, call.env).map((base) => ({ base, host }))),
  "git hooks": gitHookFolders,
  "git config": ({ project: { repository } }) => repository ? [join(repository.commonDir, "config")] : [],
  extra: (call, root) =>
    (call.settings(writeGuardSettings).extra_guarded ?? [])
      .map((pattern) => pathSetOf(pattern, root, homeFolder(call.env), call.foldsCase()))
      .flatMap(({ also, ...own }) => also ? [own, also] : [own]),
};

/** The guarded places of the project's root in one work tree. */
export function guardedPlaces(call: Call, root: string, categories = Object.keys(GUARD_LIST) as Category[]): Guarded[] {
  return categories.flatMap((category) =>
    GUARD_LIST[category](call, root).map((place) => ({
      ...(typeof place === "string" ? { base: place } : place),
      category,
    }))
  );
}
