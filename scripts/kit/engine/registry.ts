/**
 * The file system is the registry: a hook is any file under a unit's `hooks/<tier>/`.
 *
 * ```ts
 * listHooks(unitsOf(layoutAt(root).code))[0].tier; // "compliance"
 * ```
 */
import { entriesOf } from "../fs/files.ts";
import { modulePath } from "../process/entry_point.ts";
import { isInstalledAt } from "../project/project.ts";
import { join, toFileUrl } from "../util/path.ts";
import type { Rule } from "./rule.ts";
import { entryOf, type Hook, type HookEntry, type Tier } from "./verdict.ts";

const TIERS: Tier[] = ["compliance", "nudge", "telemetry"];

export interface Found {
  name: string;
  path: string;
}

/** The scripts in a folder, without their selftests. Beside its source, a `.js` file is only a way to start it. */
export function scriptsIn(folder: string): Found[] {
  const files = entriesOf(folder).map(({ name }) => name).filter((name) => /(?<!_selftest)\.[jt]s$/.test(name)).sort();
  return [...new Map(files.map((file) => [file.slice(0, -3), join(folder, file)]))].map(([name, path]) => ({
    name,
    path,
  }));
}

/** The rig and its plugins: inside `harness/` once installed, beside it in the source and in `dist/`. */
export function unitsOf(harness: string): string[] {
  const plugins = join(harness, isInstalledAt(join(harness, "..")) ? "plugins" : "../plugins");
  return [
    harness,
    ...entriesOf(plugins).filter((entry) => entry.isDirectory()).map(({ name }) => join(plugins, name)).sort(),
  ];
}

/** The `harness/` folder of a script in `harness/scripts/`. */
export function harnessOf(meta: ImportMeta): string {
  return join(modulePath(meta), "../..");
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

export type LoadedHook = HookEntry & Found & Pick<Hook, "purpose" | "needsPast"> & { rules: Rule[] };

export async function loadHooks(units: string[]): Promise<LoadedHook[]> {
  return await Promise.all(
    listHooks(units).map(async (found) => {
      const hook = await importHook(found.path);
      if (hook?.tier !== found.tier) throw new Error(`${found.path} does not export a ${found.tier} hook`);
      const { purpose, needsPast, rules = [] } = hook;
      return { ...found, ...entryOf(found.name, hook), purpose, needsPast, rules };
    }),
  );
}

/** One line for each script: its name and what it does. */
export async function summaryLines(scripts: Found[]): Promise<string[]> {
  const width = Math.max(...scripts.map(({ name }) => name.length));
  return await Promise.all(scripts.map(async ({ name, path }) => {
    const module = await import(toFileUrl(path).href);
    return `  ${name.padEnd(width)}  ${(module.script ?? module.default?.script)?.summary ?? ""}`;
  }));
}
