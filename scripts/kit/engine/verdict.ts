/**
 * What a hook is, and what it may answer. Judging only reads: whatever a hook wants written, it returns as an effect.
 *
 * ```ts
 * return deny("git commit would skip this repository's hooks", "Fix what they report.");
 * ```
 */
import type { Retention } from "../project/records.ts";
import type { Call } from "./call.ts";
import type { Action, Effect } from "./decision.ts";
import type { Rule } from "./rule.ts";

export type Tier = "compliance" | "nudge" | "telemetry";

/**
 * For each event, the calls that a hook wants: kinds (`shell`, `write`, `read`, `mcp`), what is dispatched (`agent`,
 * `skill`, `workflow`), a host's tool names, or `*`.
 */
export type Subscriptions = Record<string, string[]>;

export interface Verdict {
  action?: Action;
  /** The id of the rule that objects. */
  rule?: string;
  /** Further objections to the same thing. They matter only where settings tune one of their rules, or this one. */
  others?: Verdict[];
  /** What, why, and what to do instead. */
  reason?: string;
  /** A line for the user rather than the model. */
  notice?: string;
  effects?: Effect[];
}

type Answer = Verdict | Verdict[] | undefined | void;

export interface EndWork {
  /** A file that lists paths. If one of them is gone or empty, a process starts after all. */
  unlessGone?: string;
  /** An empty file to make. */
  marks?: string;
  /** One of the rig's scripts and its options. It is started with the payload on stdin, and the host does not wait for it. */
  starts: string[];
}

export interface Hook {
  tier: Tier;
  /** One line, for `riegel hooks`. */
  purpose: string;
  on: Subscriptions;
  rules?: Rule[];
  /** The kinds of record that it keeps, which are then swept at each session's start. */
  records?: Retention[];
  /**
   * The hook is inert, and is not even loaded, unless `call.holderOf` finds one of these paths, or a `$VARIABLE`
   * among them is set.
   * For a plugin that is used alone, no Node starts.
   */
  liveWhen?: string[];
  /**
   * A hook on PostToolUse costs each call a second process, unless it has one of these two.
   * `isForeseeable`: its verdict follows from the call alone, so it is judged beforehand. A process then starts only if
   * it would speak, or has an effect without `asLine`.
   */
  isForeseeable?: boolean;
  /** Asked beforehand: whether it needs this call's end. A list means: only if one of those paths changes meanwhile. */
  needsEnd?(call: Call): boolean | string[];
  /** What the shell does for it at an end that needs no process. */
  atEnd?(call: Call): EndWork | undefined;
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
  ruleIds?: string[];
  records?: Retention[];
  /** It has `isForeseeable` or `needsEnd`. */
  plansEnd?: boolean;
  load(): Hook | Promise<Hook>;
}

export function entryOf(name: string, hook: Hook): HookEntry {
  const { tier, on, liveWhen, rules = [], records } = hook;
  const plansEnd = hook.isForeseeable || !!hook.needsEnd || undefined;
  return { name, tier, on, liveWhen, ruleIds: rules.map(({ id }) => id), records, plansEnd, load: () => hook };
}

type Objecting = (what: string, instead: string, rule?: Pick<Rule, "id">) => Verdict;

const objection = (action: Action): Objecting => (what, instead, rule) => ({
  action,
  reason: `${what.replace(/[.!?]?$/, (end) => end || ".")} ${instead}`.trim(),
  ...rule && { rule: rule.id },
});

export const deny: Objecting = objection("deny");
export const ask: Objecting = objection("ask");
export const warn: Objecting = objection("warn");

/**
 * One objection where several rules object to the same thing: the first. The others are kept with it, so that
 * switching its rule off, or down, does not switch theirs off too.
 */
export function firstOf(verdicts: (Verdict | false | undefined)[]): Verdict | undefined {
  const all = verdicts.flatMap((each) => each ? [{ ...each, others: [] }, ...each.others ?? []] : []);
  const [first = all[0], ...others] = all.filter(({ action }) => action);
  // Effects are carried out only if the call goes ahead, and then all of them are due.
  return first && { ...first, others, effects: verdicts.flatMap((each) => each && each.effects || []) };
}
