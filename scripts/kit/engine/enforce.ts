/**
 * Carries a decision out: its effects, its trace records and the upkeep of `state/`.
 * Nothing that goes wrong here turns a denial into a pass.
 *
 * ```ts
 * enforce(call, await judge(call, hooks, "all"));
 * ```
 */
import { settingsPath } from "../project/layout.ts";
import { CALL_ENDS } from "../project/open_calls.ts";
import { sweep } from "../project/records.ts";
import { LAST_VALID_COPIES } from "../project/settings.ts";
import { messageOf } from "../util/errors.ts";
import { ARRIVAL_RECORDS } from "./arrivals.ts";
import type { Call } from "./call.ts";
import { allowOnceCode, type Decision } from "./decision.ts";
import { GRANT_RECORDS } from "./grants.ts";
import { type HookSettings, hookSettings, modeOf, ruleModeOf } from "./hook_settings.ts";
import { NUDGE_MARKERS } from "./nudges.ts";
import type { HookEntry } from "./verdict.ts";

const OWN_RECORDS = [...ARRIVAL_RECORDS, ...GRANT_RECORDS, NUDGE_MARKERS, LAST_VALID_COPIES, CALL_ENDS];
const EVENTS = { deny: "gate_block", ask: "gate_ask", warn: "gate_advisory" };

function runEffects(decision: Decision, effects: Decision["effects"]): void {
  const done: Decision["effects"] = [];
  // Those that can deny go first, so that nothing else has happened if one does.
  for (const effect of [...effects].sort((a, b) => +!a.lost - +!b.lost)) {
    let cause = effect.lost;
    try {
      if (effect.run() !== false || !effect.lost) {
        done.unshift(effect);
        continue;
      }
    } catch (error) {
      cause = `Its record could not be written (${messageOf(error)})`;
      decision.failures.push({ hook: effect.hook, cause });
      if (!effect.lost) {
        const notice = `${effect.hook}: ${cause}, so its part of this call is unchecked.`;
        if (!effect.quiet) decision.notices.push(notice);
        continue;
      }
    }
    decision.objections.push(...decision.overridden.splice(0), {
      hook: effect.hook,
      action: "deny",
      reason: `${cause}.`,
    });
    decision.outcome = "deny";
    for (const earlier of done) attempt(decision, "undo an effect", () => earlier.undo?.());
    return;
  }
}

function attempt(decision: Decision, what: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    decision.notices.push(`Could not ${what}: ${messageOf(error)}`);
  }
}

function traceDecision(call: Call, decision: Decision): void {
  const { fingerprint } = decision;
  for (const { hook, cause } of decision.failures) call.trace("hook_failure", { hook, note: cause });
  for (const { hook, rule, reason } of decision.overridden) {
    call.trace("gate_override", { hook, rule, note: reason, code: allowOnceCode(decision) });
  }
  for (const { hook, rule, action, reason } of decision.objections) {
    call.trace(EVENTS[action], {
      hook,
      rule,
      note: reason,
      ...(action !== "warn" && { code: allowOnceCode(decision), fingerprint }),
    });
  }
}

/** Switching a hook or a rule off or down is one of the ways out, so it is traced when it happens and at each session's start. */
function traceLoosening(call: Call): void {
  const { name } = hookSettings();
  const loaded = call.loaded.get(name);
  if (!loaded?.changed && call.event !== "SessionStart") return;
  const settings = (loaded?.value ?? {}) as HookSettings;
  for (const [hook, { rules = {} }] of Object.entries(settings.hooks ?? {})) {
    for (const rule of [undefined, ...Object.keys(rules)]) {
      const mode = (rule === undefined ? modeOf(settings, hook) : ruleModeOf(settings, hook, rule)) ?? "blocking";
      const note = `${mode === "off" ? "switched off" : `set to ${mode}`} in ${settingsPath(name)}`;
      if (mode !== "blocking") call.trace("gate_config_loaded", { hook, rule, note, target: undefined });
    }
  }
}

/** `entries` are all hooks, as the records of each are swept. */
export function enforce(call: Call, decision: Decision, entries: HookEntry[] = []): void {
  runEffects(decision, decision.effects.filter(({ always }) => always));
  // After the tool has run a denial stops nothing, and its effects are the record of what happened.
  if (decision.outcome !== "deny" || call.event.startsWith("PostToolUse")) {
    runEffects(decision, decision.effects.filter(({ always }) => !always));
  }
  attempt(decision, "write the trace", () => {
    traceDecision(call, decision);
    traceLoosening(call);
  });
  attempt(decision, "keep a copy of the settings", () => call.loaded.forEach(({ save }) => save?.()));
  if (call.event === "Stop") {
    attempt(decision, "sweep old records", () => ARRIVAL_RECORDS.forEach((kind) => sweep(call.project, kind)));
  }
  if (call.event !== "SessionStart") return;
  attempt(decision, "sweep old records", () => {
    for (const kind of [...OWN_RECORDS, ...entries.flatMap(({ records = [] }) => records)]) sweep(call.project, kind);
  });
}
