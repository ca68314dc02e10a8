/**
 * `harness/data/harness-hooks.jsonc`: which hooks run, and how hard they object. It can never change a tier.
 *
 * ```ts
 * modeOf(call.settings(hookSettings(hooks)), "write_guard"); // "blocking"
 * ```
 */
import { z } from "../formats/schema.ts";
import { type SettingsFile, settingsFile } from "../project/settings.ts";
import { unknownName } from "../util/did_you_mean.ts";
import { Refusal } from "../util/errors.ts";

const MODES = ["blocking", "ask", "advisory"] as const;
export type Mode = typeof MODES[number];

export interface HookSettings {
  hooks?: Record<string, { enabled?: boolean; mode?: Mode }>;
}

/** `known` is undefined for a hook that runs alone, and so cannot tell which others there are. */
export function hookSettings(known?: readonly { name: string; tier: string }[]): SettingsFile<HookSettings> {
  const shape = () => ({
    hooks: z.optional(z.record(
      z.string(),
      z.strictObject({ enabled: z.optional(z.boolean()), mode: z.optional(z.enum(MODES)) }),
    )),
  });
  return settingsFile("harness-hooks.jsonc", shape, ({ hooks = {} }) => {
    for (const [name, { mode }] of known ? Object.entries(hooks) : []) {
      const tier = known!.find((hook) => hook.name === name)?.tier;
      if (!tier) throw new Refusal(`hooks: ${unknownName("hook", name, known!.map((hook) => hook.name))}`);
      if (mode && tier !== "compliance") throw new Refusal(`hooks.${name}.mode: a ${tier} hook has no mode`);
    }
  });
}

export function modeOf({ hooks }: HookSettings, name: string): Mode | "off" {
  const entry = hooks?.[name];
  return entry?.enabled === false ? "off" : entry?.mode ?? "blocking";
}
