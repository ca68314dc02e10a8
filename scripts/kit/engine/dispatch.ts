/**
 * Runs all hooks of one event in one process: payload in, verdict out.
 *
 * ```ts
 * const payload = JSON.stringify({ tool_name: "Bash", tool_input: { command: "ls" } });
 * await answer(host, payload, hooks, "all", env); // { exitCode: 0 }
 * ```
 */
import type { Environment } from "../fs/real_path.ts";
import { cacheGitAnswers } from "../project/git_cache.ts";
import { withRecordsMoved } from "../project/state_upkeep.ts";
import { messageOf, Refusal } from "../util/errors.ts";
import { excerpt } from "../util/quote.ts";
import { MAX_PAYLOAD_BYTES } from "../util/stdio.ts";
import { arrivalOf, dropId, keepId, noteHost, PROBE_SESSION, withId } from "./arrivals.ts";
import { Call } from "./call.ts";
import { leaveWord } from "./call_end.ts";
import { closeEndedCalls } from "./call_phases.ts";
import { type Decision, noObjection, outcomeOf } from "./decision.ts";
import { enforce } from "./enforce.ts";
import type { Host, Reply } from "./host.ts";
import { GATES, type HookSet, judge } from "./judge.ts";
import type { HostRequest } from "./request.ts";
import type { HookEntry } from "./verdict.ts";

const MAX_CAUSE_LENGTH = 400;

/** The answer when no hook could be asked. Unknown is not clean, so a gate refuses. */
function unjudged(host: Host, event: string, error: unknown, entries: HookEntry[], env: Environment): Reply {
  const hook = error instanceof Refusal ? "payload" : "dispatcher";
  const cause = excerpt(messageOf(error), MAX_CAUSE_LENGTH);
  const reason =
    `This call could not be checked: ${error instanceof Refusal ? "its payload is unusable, as " : ""}${cause}. ` +
    `Try it again, in smaller parts if it was large. If every call fails, the user can start ${host.title} with RIEGEL_DISABLE=1.`;
  const gated = GATES.includes(event) && entries.some(({ tier }) => tier === "compliance");
  const decision: Decision = {
    ...noObjection(),
    outcome: gated ? "deny" : "pass",
    objections: gated ? [{ hook, action: "deny", reason }] : [],
    failures: gated ? [] : [{ hook, cause }],
  };
  try {
    enforce(new Call(host, host.request(event), env), decision);
  } catch (failure) {
    decision.notices.push(`Could not write the trace: ${messageOf(failure)}`);
  }
  return host.reply(event, decision);
}

/** Failing here costs a process or leaves a call in doubt, and lets nothing through. */
async function trackCall(
  call: Call,
  { outcome, failures }: Decision,
  entries: HookEntry[],
  endsInShell: boolean,
): Promise<void> {
  try {
    const isWhole = !failures.some(({ hook }) => entries.find(({ name }) => name === hook)?.tier === "compliance");
    if (isWhole) closeEndedCalls(call);
    // Asked, the user may change the call before it runs.
    if (endsInShell && call.event === "PreToolUse" && (outcome === "pass" || outcome === "warn")) {
      await leaveWord(call, entries);
    }
    if (call.session !== PROBE_SESSION) noteHost(call.project, call.host.name);
  } catch {
    return;
  }
}

/** For a host that gives calls no id, and may pass no warning on before a call. */
function carryOver({ project, host, event }: Call, request: HostRequest, decision: Decision): void {
  try {
    const waits = decision.outcome === "warn" && host.lacks?.includes("early context");
    if (event !== "PreToolUse") decision.objections.push(...dropId(project, request));
    else if (decision.outcome !== "deny") keepId(project, request, waits ? decision.objections : []);
    decision.outcome = outcomeOf(decision.objections);
  } catch {
    // Its end will then count as another call's, and this one stays open until the turn ends.
  }
}

/** The registration that has started this process, where the host may have others of Riegel's for the same event. */
export interface Via {
  name: string;
  /** The host may run this very registration twice. */
  mayRepeat?: boolean;
}

/** `source` is undefined for a payload past the limit. */
export async function answer(
  host: Host,
  source: string | undefined,
  entries: HookEntry[],
  hookSet: HookSet,
  env: Environment,
  event?: string,
  via?: Via,
): Promise<Reply> {
  try {
    if (source === undefined) throw new Refusal(`it is larger than ${MAX_PAYLOAD_BYTES / 2 ** 20} MB`);
    const parsed = host.parse(source, event);
    let call = new Call(host, parsed, env);
    let { project } = call;
    cacheGitAnswers(project);
    const notices: string[] = [];
    try {
      project = withRecordsMoved(project);
    } catch (error) {
      if (call.event === "SessionStart") notices.push(`Could not move the records: ${messageOf(error)}`);
    }
    const arrival = via && arrivalOf(project, source, via.name);
    const isEcho = arrival === "again" && !!via?.mayRepeat;
    if (arrival === "judged" || (isEcho && call.event !== "PreToolUse")) return host.reply(call.event, noObjection());
    const request = withId(project, parsed, source);
    if (request !== parsed || project !== call.project) call = new Call(host, request, env, project);
    event = call.event;
    const decision = await judge(call, entries, hookSet);
    // Should it be a new call after all, a denial still stands. Nothing is recorded or spent again.
    if (isEcho) return host.reply(event, decision.outcome === "deny" ? decision : noObjection());
    decision.notices.push(...notices);
    enforce(call, decision, entries);
    if (hookSet === "all") await trackCall(call, decision, entries, !via && !host.lacks?.includes("quick ends"));
    if (request.likeness) carryOver(call, request, decision);
    return host.reply(event, decision, call.turnEnd.wasHeld);
  } catch (error) {
    return unjudged(host, event ?? "PreToolUse", error, entries, env);
  }
}
