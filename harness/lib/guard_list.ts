/** What agents may not change. write_guard refuses changes to it, and integrity_guard notices those that slip by. */
import { CACHE_NAME } from "#kit/cache_name.ts";
import { isFolder } from "#kit/files.ts";
import { patternSchema, placeOf } from "#kit/glob.ts";
import type { Call } from "#kit/hook.ts";
import { LOCAL_SETTINGS, SHARED_SETTINGS, userSettingsPath } from "#kit/host_settings.ts";
import { join, relative, resolve } from "#kit/path.ts";
import { homeFolder } from "#kit/places.ts";
import type { Place } from "#kit/reach.ts";
import { configValue } from "#kit/repository.ts";
import { z } from "#kit/schema.ts";
import { settingsFile } from "#kit/settings.ts";

export const writeGuardSettings = settingsFile("write-guard.jsonc", () => ({
  extra_guarded: z.optional(z.array(patternSchema())),
}));

export type Category = "install" | "records" | "settings" | "git hooks" | "git config" | "extra";

export interface Guarded extends Place {
  category: Category;
}

function gitHookFolders({ project, env }: Call, root: string): string[] {
  const { repository } = project;
  if (!repository) return [];
  const top = resolve(root, relative(project.root, repository.top));
  const configured = configValue(repository, "core", "hooksPath")?.replace(/^~(?=\/)/, () => homeFolder(env));
  const folders = [configured && resolve(top, configured), join(top, ".husky")];
  // `core.hooksPath=.` or `/dev/null` names no folder of hooks.
  return [
    join(repository.commonDir, "hooks"),
    ...folders.filter((path): path is string => !!path && path !== top && isFolder(path)),
  ];
}

/** Settings add to this list, and nothing takes from it. */
const GUARD_LIST: Record<Category, (call: Call, root: string) => (string | Place)[]> = {
  install: (_call, root) => [join(root, "harness")],
  records: ({ project: { state, repository } }) => [state, ...repository ? [join(repository.gitDir, CACHE_NAME)] : []],
  settings: ({ env }, root) =>
    [...new Set([root, resolve(env.CLAUDE_PROJECT_DIR || root)])]
      .flatMap((folder) => [join(folder, SHARED_SETTINGS), join(folder, LOCAL_SETTINGS)]).concat(userSettingsPath(env)),
  "git hooks": gitHookFolders,
  "git config": ({ project: { repository } }) => repository ? [join(repository.commonDir, "config")] : [],
  extra: (call, root) =>
    (call.settings(writeGuardSettings).extra_guarded ?? [])
      .map((pattern) => placeOf(pattern, root, homeFolder(call.env), call.foldsCase())),
};

/** The guarded places of the project's root in one work tree. */
export function guardedPlaces(call: Call, root: string): Guarded[] {
  return Object.entries(GUARD_LIST).flatMap(([category, list]) =>
    list(call, root).map((place) => ({
      ...(typeof place === "string" ? { base: place } : place),
      category: category as Category,
    }))
  );
}
