/**
 * Puts one call before the hooks and weighs their verdicts. It only reads, so `explain` runs the very code that enforces.
 *
 * ```ts
 * const { outcome, objections } = await judge(call, hooks, "all");
 * ```
 */
import process from "node:process";
import { TooComplex } from "../shell/model.ts";
import { messageOf } from "../util/errors.ts";
import { excerpt } from "../util/quote.ts";
import type { Call } from "./call.ts";
import { type Decision, noObjection, outcomeOf, SEVERITY } from "./decision.ts";
import { fingerprintOf, grantFor } from "./grants.ts";
import { type HookSettings, hookSettings, modeOf, ruleModeOf } from "./hook_settings.ts";
import { MAX_REASON_LENGTH, objectionsOf } from "./objections.ts";
import { onlyReadsOrRepairs } from "./riegel_calls.ts";
import type { HookEntry, Verdict } from "./verdict.ts";

/** Whether `entries` are all the hooks there are, so that a name in the settings can be checked against them. */
export type HookSet = "all" | "some";

/** The events at which a compliance hook's own failure refuses. */
export const GATES = ["PreToolUse", "ConfigChange"];

export function concerns({ on, liveWhen }: HookEntry, call: Call): boolean {
  const { event, kind, tool, dispatch } = call;
  return Object.hasOwn(on, event) &&
    on[event].some((wanted) => wanted === "*" || wanted === kind || wanted === tool || wanted === dispatch?.kind) &&
    (liveWhen?.some((path) => path[0] === "$" ? call.env[path.slice(1)] : call.holderOf(path)) ?? true);
}

function recordFailure(decision: Decision, entry: HookEntry, error: unknown, call: Call): void {
  const cause = excerpt(messageOf(error).split("\nRequire stack")[0], MAX_REASON_LENGTH / 2);
  const gated = entry.tier === "compliance" && GATES.includes(call.event);
  if (error instanceof TooComplex) {
    if (!gated || decision.objections.some(({ hook }) => hook === "shell_reader")) return;
    const reason =
      `This command cannot be checked: ${cause}. Split it up, or put long content in a file with the tool that writes files.`;
    decision.objections.push({ hook: "shell_reader", action: "deny", reason });
    return;
  }
  decision.failures.push({ hook: entry.name, cause });
  if (entry.tier !== "compliance") return;
  const remedy = `Run \`${
    call.riegel("repair")
  }\`; if that does not help, the user can start ${call.host.title} with RIEGEL_DISABLE=1.`;
  if (gated && !onlyReadsOrRepairs(call, "repairs")) {
    decision.objections.push({
      hook: entry.name,
      action: "deny",
      reason: `This guard failed (${cause}), so the call is unchecked. ${remedy}`,
    });
  } else decision.notices.push(`${entry.name} failed (${cause}). ${remedy}`);
}

function recordVerdicts(
  decision: Decision,
  entry: HookEntry,
  verdicts: Verdict[],
  settings: HookSettings,
  call: Call,
): void {
  const hook = entry.name;
  for (const { notice, effects = [] } of verdicts) {
    decision.effects.push(
      ...effects.map((effect) => ({ ...effect, hook, lost: entry.tier === "compliance" ? effect.lost : undefined })),
    );
    if (notice && entry.tier !== "telemetry") decision.notices.push(notice);
  }
  if (entry.tier !== "telemetry" && verdicts.length) {
    decision.objections.push(...objectionsOf(entry, verdicts, settings, call));
    for (const { rule } of verdicts.flatMap((verdict) => [verdict, ...verdict.others ?? []])) {
      if (rule && ruleModeOf(settings, hook, rule) === "off") (decision.silenced ??= []).push({ hook, rule });
    }
  }
}

function applyGrant(decision: Decision, call: Call): void {
  decision.fingerprint = fingerprintOf(call);
  try {
    const spend = grantFor(call, decision.fingerprint);
    if (!spend) return;
    decision.effects.unshift({ ...spend, hook: "allow_once" });
    decision.overridden = decision.objections.filter(({ action }) => action !== "warn");
    decision.objections = decision.objections.filter(({ action }) => action === "warn");
  } catch (error) {
    decision.notices.push(messageOf(error));
  }
}

/** `known` are all hooks, where the names in the settings can be checked against them. */
export async function consult(call: Call, entries: HookEntry[], known?: HookEntry[]): Promise<Decision> {
  const decision = noObjection();
  const settings = call.settings(hookSettings(known));
  for (const entry of entries.filter((each) => concerns(each, call))) {
    const silenced = entry.tier === "telemetry" && call.env.HARNESS_TELEMETRY_DISABLED === "1";
    const mode = silenced ? "off" : modeOf(settings, entry.name);
    decision.consulted.push({ hook: entry.name, off: mode === "off" });
    if (mode === "off") continue;
    const start = process.uptime();
    try {
      const hook = await entry.load();
      if (typeof hook?.judge !== "function") throw new Error(`${entry.name}'s file exports no hook`);
      recordVerdicts(decision, entry, [await hook.judge(call) ?? []].flat(), settings, call);
    } catch (error) {
      recordFailure(decision, entry, error, call);
    }
    call.timings.set(entry.name, (process.uptime() - start) * 1000);
  }
  return decision;
}

/** What tightens in a held change applies: the guards judge once more, under the settings as they are written. */
async function addHeldObjections(
  decision: Decision,
  call: Call,
  entries: HookEntry[],
  known?: HookEntry[],
): Promise<void> {
  const guards = entries.filter(({ tier }) => tier === "compliance");
  for (const objection of (await consult(call.withHeldSettings(), guards, known)).objections) {
    const { hook, reason, action } = objection;
    const same = decision.objections.find((each) => each.hook === hook && each.reason.endsWith(reason));
    if (!same) decision.objections.push(objection);
    else if (SEVERITY.indexOf(action) < SEVERITY.indexOf(same.action)) Object.assign(same, { action, reason });
  }
}

export async function judge(call: Call, entries: HookEntry[], hookSet: HookSet): Promise<Decision> {
  const known = hookSet === "all" ? entries : undefined;
  const decision = await consult(call, entries, known);
  if ([...call.loaded.values()].some(({ isHeld }) => isHeld)) await addHeldObjections(decision, call, entries, known);
  if (call.event === "PreToolUse" && decision.objections.some(({ action }) => action !== "warn")) {
    applyGrant(decision, call);
  }
  for (const { problem } of call.loaded.values()) if (problem) decision.notices.push(problem);
  decision.outcome = outcomeOf(decision.objections);
  for (const objection of [...decision.objections, ...decision.overridden]) {
    objection.reason = call.masked(objection.reason);
  }
  return decision;
}
