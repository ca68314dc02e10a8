/**
 * The file system is the registry: a hook is any file under a unit's `hooks/<tier>/`.
 *
 * ```ts
 * const hooks = await loadHooks(unitsOf(harnessFolder));
 * ```
 */
import { entriesOf, isFolder } from "./files.ts";
import { join, toFileUrl } from "./path.ts";
import type { Hook, HookEntry, Tier } from "./verdict.ts";

const TIERS: Tier[] = ["compliance", "nudge", "telemetry"];

export interface Found {
  name: string;
  path: string;
}

/** The scripts in a folder, without their selftests. */
export function scriptsIn(folder: string): Found[] {
  return entriesOf(folder).map(({ name }) => name).filter((name) => /(?<!_selftest)\.[jt]s$/.test(name)).sort()
    .map((file) => ({ name: file.slice(0, -3), path: join(folder, file) }));
}

/** The rig and its plugins: inside `harness/` once installed, beside it in the source. */
export function unitsOf(harness: string): string[] {
  const plugins = isFolder(join(harness, "../scripts/kit")) ? join(harness, "../plugins") : join(harness, "plugins");
  return [
    harness,
    ...entriesOf(plugins).filter((entry) => entry.isDirectory()).map(({ name }) => join(plugins, name)).sort(),
  ];
}

export function listHooks(units: string[]): (Found & { tier: Tier })[] {
  return TIERS.flatMap((tier) =>
    units.flatMap((unit) => scriptsIn(join(unit, "hooks", tier))).map((found) => ({ ...found, tier }))
  );
}

export async function importHook(path: string): Promise<Hook> {
  const module = await import(toFileUrl(path).href);
  return module.hook ?? module.default?.hook;
}

export async function loadHooks(units: string[]): Promise<(HookEntry & Found & { purpose: string })[]> {
  return await Promise.all(
    listHooks(units).map(async (found) => {
      const hook = await importHook(found.path);
      if (hook?.tier !== found.tier) throw new Error(`${found.path} does not export a ${found.tier} hook`);
      return { ...found, on: hook.on, purpose: hook.purpose, load: () => hook };
    }),
  );
}
