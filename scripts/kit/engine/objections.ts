/** Turns a hook's verdicts into objections, as hard as its tier and the settings make them. */
import { excerpt } from "../util/quote.ts";
import type { Call } from "./call.ts";
import { type Action, type Objection, SEVERITY } from "./decision.ts";
import { type HookSettings, type Mode, modeOf, ruleModeOf } from "./hook_settings.ts";
import type { HookEntry, Verdict } from "./verdict.ts";

export const MAX_REASON_LENGTH = 1200;
const MAX_REASONS_A_HOOK = 3;
/** A stop is held only a few times, so it names more of what is due. */
const MAX_REASONS_AT_STOP = 12;
const ACTION_OF: Record<Mode, Action> = { blocking: "deny", ask: "ask", advisory: "warn" };

/** A hook's mode only softens what its rules answer. A rule's own mode is what that rule answers. */
function actionOf(verdict: Verdict, entry: HookEntry, settings: HookSettings, mayAsk: boolean): Action | undefined {
  const own = ruleModeOf(settings, entry.name, verdict.rule);
  if (!verdict.action || own === "off") return undefined;
  if (entry.tier !== "compliance") return "warn";
  const limit = ACTION_OF[modeOf(settings, entry.name) as Mode];
  const action = own ? ACTION_OF[own] : SEVERITY.findLast((each) => each === limit || each === verdict.action)!;
  return action === "ask" && !mayAsk ? "deny" : action;
}

const strictestFirst = (a: Objection, b: Objection): number => SEVERITY.indexOf(a.action) - SEVERITY.indexOf(b.action);

export function objectionsOf(
  entry: HookEntry,
  verdicts: Verdict[],
  settings: HookSettings,
  { event, host }: Pick<Call, "event" | "host">,
): Objection[] {
  // Only PreToolUse can put a question to the user.
  const mayAsk = event === "PreToolUse" && !host.lacks?.includes("questions");
  const weigh = (verdict: Verdict): Objection[] => {
    const action = actionOf(verdict, entry, settings, mayAsk);
    const { rule, reason = "" } = verdict;
    return action ? [{ hook: entry.name, ...rule !== undefined && { rule }, action, reason }] : [];
  };
  const all = verdicts.flatMap((verdict) => {
    const group = [verdict, ...verdict.others ?? []];
    const isTuned = group.some(({ rule }) => ruleModeOf(settings, entry.name, rule));
    return isTuned ? group.flatMap(weigh).sort(strictestFirst).slice(0, 1) : weigh(verdict);
  }).sort(strictestFirst);
  const said = new Set<string>();
  return all.filter(({ reason }) => !said.has(reason) && said.add(reason))
    .slice(0, event === "Stop" ? MAX_REASONS_AT_STOP : MAX_REASONS_A_HOOK)
    .map((objection) => ({ ...objection, reason: excerpt(objection.reason, MAX_REASON_LENGTH) }));
}
