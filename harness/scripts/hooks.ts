/** Lists the hooks, from the code that runs and the settings in force. */
import { command, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { hookSettings, modeOf } from "#kit/engine/hook_settings.ts";
import { harnessOf, loadHooks, unitsOf } from "#kit/engine/registry.ts";
import { loadSettings } from "#kit/project/settings.ts";

export const script = command({
  summary: "Lists each hook's tier, mode and purpose.",
  options: { ...JSON_OPTION, ...ROOT_OPTION },
  async run(context): Promise<void> {
    const entries = await loadHooks(unitsOf(harnessOf(import.meta)));
    const { value, problem } = loadSettings(context.project(), hookSettings(entries));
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
    if (problem) context.err(`${problem}\n`);
  },
});

runScriptIfMain(import.meta, script);
