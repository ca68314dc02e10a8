/**
 * All that a hook's file needs. The tier is set here, in code, and no setting can change it.
 *
 * ```ts
 * export const hook = compliance({ purpose: "Refuses ...", on: { PreToolUse: ["shell"] }, judge(call) {} });
 * runIfMain(import.meta, hook);
 * ```
 */
import { entryOf, type Hook, type Tier } from "./engine/verdict.ts";
import { isMain, moduleName } from "./process/entry_point.ts";
import { dispatch } from "./start/run_hooks.ts";

export type { Call } from "./engine/call.ts";
export type { Effect } from "./engine/decision.ts";
export type { Example, Rule } from "./engine/rule.ts";
export { ask, deny, firstOf, type Hook, type Verdict, warn } from "./engine/verdict.ts";

type Definition = Omit<Hook, "tier">;

const ofTier = (tier: Tier) => (definition: Definition): Hook => ({ ...definition, tier });

/** May deny or ask. Its own failure denies. */
export const compliance: (definition: Definition) => Hook = ofTier("compliance");
/** May add a line of context for the model. Its own failure is silent, and recorded. */
export const nudge: (definition: Definition) => Hook = ofTier("nudge");
/** May write records. Its own failure is silent. */
export const telemetry: (definition: Definition) => Hook = ofTier("telemetry");

/** Run directly, a hook's file judges the payload on stdin by itself. */
export function runIfMain(meta: ImportMeta, hook: Hook): void {
  if (isMain(meta)) void dispatch([entryOf(moduleName(meta), hook)], "some");
}
