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
import { Call } from "./call.ts";
import { leaveWord } from "./call_end.ts";
import { closeEndedCalls } from "./call_phases.ts";
import type { Decision } from "./decision.ts";
import { enforce } from "./enforce.ts";
import type { Host, Reply } from "./host.ts";
import { GATES, type HookSet, judge } from "./judge.ts";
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
    outcome: gated ? "deny" : "pass",
    objections: gated ? [{ hook, action: "deny", reason }] : [],
    failures: gated ? [] : [{ hook, cause }],
    overridden: [],
    notices: [],
    effects: [],
    consulted: [],
  };
  try {
    enforce(new Call(host, host.request(event), env), decision);
  } catch (failure) {
    decision.notices.push(`Could not write the trace: ${messageOf(failure)}`);
  }
  return host.reply(event, decision);
}

/** Failing here costs a process or leaves a call in doubt, and lets nothing through. */
async function trackCall(call: Call, { outcome, failures }: Decision, entries: HookEntry[]): Promise<void> {
  try {
    const isWhole = !failures.some(({ hook }) => entries.find(({ name }) => name === hook)?.tier === "compliance");
    if (isWhole) closeEndedCalls(call);
    // Asked, the user may change the call before it runs.
    if (call.event === "PreToolUse" && (outcome === "pass" || outcome === "warn")) await leaveWord(call, entries);
  } catch {
    return;
  }
}

/** `source` is undefined for a payload past the limit. */
export async function answer(
  host: Host,
  source: string | undefined,
  entries: HookEntry[],
  hookSet: HookSet,
  env: Environment,
  event?: string,
): Promise<Reply> {
  try {
    if (source === undefined) throw new Refusal(`it is larger than ${MAX_PAYLOAD_BYTES / 2 ** 20} MB`);
    const request = host.parse(source, event);
    let call = new Call(host, request, env);
    cacheGitAnswers(call.project);
    const notices: string[] = [];
    try {
      const project = withRecordsMoved(call.project);
      if (project !== call.project) call = new Call(host, request, env, project);
    } catch (error) {
      if (call.event === "SessionStart") notices.push(`Could not move the records: ${messageOf(error)}`);
    }
    event = call.event;
    const decision = await judge(call, entries, hookSet);
    decision.notices.push(...notices);
    enforce(call, decision, entries);
    if (hookSet === "all") await trackCall(call, decision, entries);
    return host.reply(event, decision, call.turnEnd.wasHeld);
  } catch (error) {
    return unjudged(host, event ?? "PreToolUse", error, entries, env);
  }
}
