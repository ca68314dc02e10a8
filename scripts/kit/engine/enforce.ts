/**
 * Carries a decision out: its effects, its trace records and the upkeep of `state/`.
 * Nothing that goes wrong here turns a denial into a pass.
 *
 * ```ts
 * enforce(call, await judge(call, hooks, "all"));
 * ```
 */
import { sweep } from "../project/records.ts";
import { messageOf } from "../util/errors.ts";
import type { Call } from "./call.ts";
import type { HookSettings } from "./hook_settings.ts";
import { allowOnceCode, type Decision } from "./judge.ts";

const DAY_MS = 86_400_000;
const EVENTS = { deny: "gate_block", ask: "gate_ask", warn: "gate_advisory" };

function runEffects(decision: Decision): void {
  const done: Decision["effects"] = [];
  // Those that can deny go first, so that nothing else has happened if one does.
  for (const effect of [...decision.effects].sort((a, b) => +!a.lost - +!b.lost)) {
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
  for (const { hook, reason } of decision.overridden) {
    call.trace("gate_override", { hook, note: reason, code: allowOnceCode(decision) });
  }
  for (const { hook, action, reason } of decision.objections) {
    call.trace(EVENTS[action], {
      hook,
      note: reason,
      ...(action !== "warn" && { code: allowOnceCode(decision), fingerprint }),
    });
  }
}

/** Switching a hook off or down is one of the ways out, so it is traced when it happens and at each session's start. */
function traceLoosening(call: Call): void {
  const loaded = call.loaded.get("harness-hooks.jsonc");
  if (!loaded?.changed && call.event !== "SessionStart") return;
  for (const [hook, { enabled, mode = "blocking" }] of Object.entries((loaded?.value as HookSettings)?.hooks ?? {})) {
    const note = `${enabled === false ? "switched off" : `set to ${mode}`} in harness/data/harness-hooks.jsonc`;
    if (enabled === false || mode !== "blocking") call.trace("gate_config_loaded", { hook, note, target: undefined });
  }
}

export function enforce(call: Call, decision: Decision): void {
  // After the tool has run a denial stops nothing, and its effects are the record of what happened.
  if (decision.outcome !== "deny" || call.event.startsWith("PostToolUse")) runEffects(decision);
  attempt(decision, "write the trace", () => {
    traceDecision(call, decision);
    traceLoosening(call);
  });
  attempt(decision, "keep a copy of the settings", () => call.loaded.forEach(({ save }) => save?.()));
  if (call.event !== "SessionStart") return;
  attempt(decision, "sweep old records", () => {
    for (const folder of ["grants", "grant-uses"]) sweep(call.project, folder, DAY_MS, 1000);
    for (const folder of ["advice", "nudges", "work"]) sweep(call.project, folder, 30 * DAY_MS, 1000);
    for (const folder of ["settings", "displaced"]) sweep(call.project, folder, 365 * DAY_MS, 1000);
  });
}
