/**
 * What a hook is, and what it may answer. Judging only reads: whatever a hook wants written, it returns as an effect.
 *
 * ```ts
 * return deny("git commit would skip this repository's hooks", "Fix what they report.");
 * ```
 */
import type { Call } from "./call.ts";

export type Tier = "compliance" | "nudge" | "telemetry";

/** For each event, the calls that a hook wants: kinds (`shell`, `write`, `read`, `mcp`), tool names, or `*`. */
export type Subscriptions = Record<string, string[]>;

export interface Effect {
  /** Returns false when it has lost a race. */
  run(): boolean | void;
  undo?(): void;
  /** What to say when it fails or loses, which denies the call. Without this, a failure is only reported. */
  lost?: string;
  /** Its failure is traced, and the user is not told. */
  quiet?: boolean;
}

export interface Verdict {
  action?: "deny" | "ask" | "warn";
  /** What, why, and what to do instead. */
  reason?: string;
  /** A line for the user rather than the model. */
  notice?: string;
  effects?: Effect[];
}

type Answer = Verdict | Verdict[] | undefined | void;

export interface Hook {
  tier: Tier;
  /** One line, for `riegel hooks`. */
  purpose: string;
  on: Subscriptions;
  /**
   * The hook is inert, and is not even loaded, unless `call.holderOf` finds one of these paths, or a `$VARIABLE`
   * among them is set.
   * For a plugin that is used alone, no Node starts.
   */
  liveWhen?: string[];
  /** What it goes by that a transcript does not hold, so that `replay` leaves it out and says why. */
  needsPast?: string;
  /** It may be async, in order to load rare or heavy code with `await import()`. */
  judge(call: Call): Answer | Promise<Answer>;
}

/** A hook as the dispatcher knows it before loading it. */
export interface HookEntry {
  name: string;
  tier: Tier;
  on: Subscriptions;
  liveWhen?: string[];
  load(): Hook | Promise<Hook>;
}

const objection = (action: Verdict["action"]) => (what: string, instead: string): Verdict => ({
  action,
  reason: `${what.replace(/[.!?]?$/, (end) => end || ".")} ${instead}`.trim(),
});

export const deny: (what: string, instead: string) => Verdict = objection("deny");
export const ask: (what: string, instead: string) => Verdict = objection("ask");
export const warn: (what: string, instead: string) => Verdict = objection("warn");
