/** Writes the dispatcher: the table by which one process runs all hooks of an event, loading only those that apply. */
import type { HookSet } from "#kit/engine/judge.ts";
import type { HookEntry } from "#kit/engine/verdict.ts";
import type { InstallForm } from "#kit/install/manifest.ts";
import { compileDispatcher } from "./compile.ts";

export interface BuiltHook extends Omit<HookEntry, "load"> {
  /** Undefined for the rig's own. */
  plugin?: string;
}

/** What the dispatcher's table holds of a hook. */
export function builtHook(entry: HookEntry, plugin?: string): BuiltHook {
  const { name, tier, on, liveWhen, ruleIds, records, plansEnd } = entry;
  const kept = records?.map(({ folder, days, count }) => ({ folder, days, count }));
  return { plugin, name, tier, on, liveWhen, ruleIds, records: kept, plansEnd };
}

export function eventsOf(hooks: BuiltHook[]): string[] {
  return [...new Set(hooks.flatMap(({ on }) => Object.keys(on)))].sort();
}

/** The paths without which all hooks of an event are inert; undefined when one of them is always live. */
export function liveWhenOf(hooks: BuiltHook[], event: string): string[] | undefined {
  const due = hooks.filter(({ on }) => event in on);
  return due.every(({ liveWhen }) => liveWhen) ? [...new Set(due.flatMap(({ liveWhen }) => liveWhen!))] : undefined;
}

/** The set "all" is the rig's dispatcher, which reaches into `harness/plugins/`; "some" is one plugin's own. */
export function dispatcherText(hooks: BuiltHook[], form: InstallForm, hookSet: HookSet): string {
  const rows = hooks.map(({ plugin, ...entry }) => {
    const { name, tier } = entry;
    const folder = plugin && hookSet === "all" ? `../plugins/${plugin}/hooks` : ".";
    const file = JSON.stringify(`${folder}/${tier}/${name}.${form === "built" ? "js" : "ts"}`);
    const where = form === "built" ? `file: ${file}` : `load: async () => (await import(${file})).hook`;
    return `  { ${JSON.stringify(entry).slice(1, -1)}, ${where} },\n`;
  });
  const table = `[\n${rows.join("")}], "${hookSet}"`;
  const body = form === "built"
    ? compileDispatcher(table).trimEnd()
    : `import { dispatch } from "#kit/start/run_hooks.ts";\n\ndispatch(${table});`;
  return `// Generated from the hook folders. It runs all hooks of one event in one process.\n${body}\n`;
}
