/**
 * `harness-hooks.jsonc`: which hooks and rules run, and how hard they object. It can never change a tier.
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

interface Tuning {
  enabled?: boolean;
  mode?: Mode;
}

export interface HookSettings {
  hooks?: Record<string, Tuning & { rules?: Record<string, Tuning> }>;
}

/** Without `ruleIds`, the names of that hook's rules cannot be checked. */
export type KnownHook = { name: string; tier: string; ruleIds?: string[] };

function checkNames({ hooks = {} }: HookSettings, known: readonly KnownHook[]): void {
  for (const [name, { mode, rules = {} }] of Object.entries(hooks)) {
    const { tier, ruleIds } = known.find((hook) => hook.name === name) ?? {};
    const guard = tier ? undefined : known.find((hook) => hook.ruleIds?.includes(name));
    if (guard) throw new Refusal(`hooks: "${name}" is a rule; put it under hooks.${guard.name}.rules`);
    if (!tier) throw new Refusal(`hooks: ${unknownName("hook", name, known.map((hook) => hook.name))}`);
    if (mode && tier !== "compliance") throw new Refusal(`hooks.${name}.mode: a ${tier} hook has no mode`);
    const wrong = ruleIds && Object.keys(rules).find((id) => !ruleIds.includes(id));
    if (wrong === undefined) continue;
    const owner = known.find((hook) => hook.ruleIds?.includes(wrong));
    const cause = owner
      ? `the rule "${wrong}" belongs to ${owner.name}`
      : ruleIds!.length
      ? unknownName("rule", wrong, ruleIds!)
      : 'this hook has no built-in rules; set the "action" of a project\'s own rule in rules.jsonc';
    throw new Refusal(`hooks.${name}.rules: ${cause}`);
  }
}

/** `known` is undefined for a hook that runs alone, and so cannot tell which others there are. */
export function hookSettings(known?: readonly KnownHook[]): SettingsFile<HookSettings> {
  const shape = () => {
    const tuning = { enabled: z.optional(z.boolean()), mode: z.optional(z.enum(MODES)) };
    const rules = z.optional(z.record(z.string(), z.strictObject(tuning)));
    return { hooks: z.optional(z.record(z.string(), z.strictObject({ ...tuning, rules }))) };
  };
  return settingsFile("harness-hooks.jsonc", shape, (value) => known && checkNames(value, known));
}

const modeIn = (tuning?: Tuning): Mode | "off" | undefined => tuning?.enabled === false ? "off" : tuning?.mode;

export function modeOf({ hooks }: HookSettings, name: string): Mode | "off" {
  return modeIn(hooks?.[name]) ?? "blocking";
}

/** Undefined where the rule has no setting of its own, and so follows its hook. A hook that is off takes its rules along. */
export function ruleModeOf(settings: HookSettings, hook: string, rule: string | undefined): Mode | "off" | undefined {
  if (modeOf(settings, hook) === "off") return "off";
  return rule === undefined ? undefined : modeIn(settings.hooks?.[hook]?.rules?.[rule]);
}
