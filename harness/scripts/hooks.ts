/** Lists the hooks, from the code that runs and the settings in force. */
import { command, type Context, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { type HookSettings, hookSettings, modeOf, ruleModeOf } from "#kit/engine/hook_settings.ts";
import { harnessOf, type LoadedHook, loadHooks, unitsOf } from "#kit/engine/registry.ts";
import { loadSettings } from "#kit/project/settings.ts";

function listRules(context: Context, entries: LoadedHook[], settings: HookSettings): void {
  const rules = entries.flatMap(({ name: hook, rules }) =>
    rules.map(({ id, purpose, stops, passes }) => {
      // A rule that nothing tunes denies, asks or warns, as its purpose says.
      const mode = ruleModeOf(settings, hook, id) ?? settings.hooks?.[hook]?.mode ?? "default";
      return { hook, id, mode, purpose, stops, passes };
    })
  );
  const width = Math.max(...rules.map(({ id }) => id.length));
  context.report(
    { rules },
    rules.flatMap(({ hook, id, mode, purpose }, index) => [
      ...hook === rules[index - 1]?.hook ? [] : [hook],
      `  ${id.padEnd(width)}  ${mode.padEnd(8)}  ${purpose}`,
    ]),
  );
}

export const script = command({
  summary: "Lists each hook's tier, mode and purpose.",
  options: { "--rules": "list each guard's rules, by id", ...JSON_OPTION, ...ROOT_OPTION },
  async run(context): Promise<void> {
    const entries = await loadHooks(unitsOf(harnessOf(import.meta)));
    const { value, problem } = loadSettings(context.project(), hookSettings(entries));
    if (problem) context.err(`${problem}\n`);
    if (context.flag("rules")) return listRules(context, entries, value);
    const hooks = entries.map(({ name, tier, purpose, on }) => {
      const mode = modeOf(value, name);
      return {
        name,
        tier,
        mode: tier === "compliance" || mode === "off" ? mode : "on",
        purpose,
        events: Object.keys(on),
      };
    });
    const width = Math.max(...hooks.map(({ name }) => name.length));
    context.report(
      { hooks },
      hooks.map(({ name, tier, mode, purpose }) =>
        `${name.padEnd(width)}  ${tier.padEnd(10)}  ${mode.padEnd(8)}  ${purpose}`
      ),
    );
  },
});

runScriptIfMain(import.meta, script);
