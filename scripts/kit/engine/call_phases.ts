/**
 * Which open calls an event ends.
 *
 * ```ts
 * callsAsOf(call); // []
 * ```
 */
import { stampOf } from "../fs/file_stamp.ts";
import { removeFile } from "../fs/files.ts";
import { closeCall, endFileOf, type OpenCall, openCalls } from "../project/open_calls.ts";
import { recordName } from "../project/records.ts";
import type { Call } from "./call.ts";

const TURN_EVENTS = ["UserPromptSubmit", "Stop", "StopFailure", "SessionEnd", "SessionStart", "SubagentStop"];

export const callIdOf = ({ id }: Call): string => recordName(id ?? "unnamed");

function phaseAfter(call: Call, open: OpenCall): OpenCall["phase"] {
  const { event, agentId, turnEnd, result, details } = call;
  if (open.phase !== "open") return open.phase;
  // What goes on in the background can change files after its end event.
  if (event.startsWith("PostToolUse")) return open.id === callIdOf(call) && !result.inBackground ? "ended" : "open";
  if (!TURN_EVENTS.includes(event) || details.cause === "compact") return "open";
  if (open.isDamaged) return "lost";
  // Subagents may work on while the main agent stops and is prompted.
  const endsAll = event.startsWith("Session") || (event === "Stop" && turnEnd.waitsFor !== "agents");
  return open.session === call.session && (endsAll || open.agent === agentId) ? "lost" : "open";
}

/** The recorded calls, each in the phase that it has once this event has happened. */
export function callsAsOf(call: Call): OpenCall[] {
  return openCalls(call.project).map((open) => ({ ...open, phase: phaseAfter(call, open) }));
}

/** Closes what the event ends. It runs after the hooks, and also where the guard that opened those calls is now off. */
export function closeEndedCalls(call: Call): void {
  if (call.event === "PreToolUse") return;
  for (const open of openCalls(call.project)) {
    if (phaseAfter(call, open) !== open.phase) closeCall(call.project, open.id);
  }
  if (call.id && call.event.startsWith("PostToolUse") && stampOf(endFileOf(call.project, call.id))?.size) {
    removeFile(endFileOf(call.project, call.id));
  }
}
