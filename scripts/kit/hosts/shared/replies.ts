/** The parts of a reply to a host that takes its verdict from JSON alone, with exit status 0. */
import { allowOnceCode, type Decision, reasonWithRule } from "../../engine/decision.ts";
import type { Reply } from "../../engine/host.ts";
import { launcherName } from "../../project/installs.ts";
import { mask } from "../../util/secrets.ts";

/** What the model is told, and what the user is. */
export function textsOf(decision: Decision): { reason: string; notices: string[] } {
  const code = decision.outcome === "deny" && allowOnceCode(decision);
  const lines = decision.objections.map((objection) => `[${objection.hook}] ${reasonWithRule(objection)}`);
  const wayOut =
    `If it must run as it is, the user can allow it once, in a terminal: ${launcherName()} allow_once ${code}`;
  return {
    reason: [...lines, ...code ? [wayOut] : []].join("\n"),
    notices: [...new Set(decision.notices.map((notice) => `Riegel: ${mask(notice)}`))],
  };
}

export function replyWith(answer: Record<string, unknown>): Reply {
  const text = JSON.stringify(answer);
  return { stdout: text === "{}" ? "" : `${text}\n`, stderr: "", exitCode: 0 };
}

/** Codex, Gemini CLI and Copilot each obey one half of this, and put up with the other. */
export function refusal(reason: string): Record<string, unknown> {
  const hookSpecificOutput = {
    hookEventName: "PreToolUse",
    permissionDecision: "deny",
    permissionDecisionReason: reason,
  };
  return { decision: "block", reason, hookSpecificOutput };
}

/** `context` gives the fields that bring text to the model at this event, if there are any. */
export function usualReply(event: string, decision: Decision, context: (text: string) => object | undefined): Reply {
  const { reason, notices } = textsOf(decision);
  const { outcome } = decision;
  const warning = outcome === "warn" ? context(reason) : undefined;
  const verdict = outcome === "ask"
    ? { hookSpecificOutput: { hookEventName: event, permissionDecision: "ask", permissionDecisionReason: reason } }
    : outcome !== "deny"
    ? warning
    : event === "PreToolUse"
    ? refusal(reason)
    // After a call there is nothing left to block, and the tool's own result must stay.
    : event.startsWith("PostToolUse")
    ? context(reason)
    : { decision: "block", reason };
  const systemMessage = [...notices, ...outcome === "warn" && !warning ? [reason] : []].join("\n") || undefined;
  return replyWith({ ...verdict, systemMessage });
}

export const nestedContext = (hookEventName: string, additionalContext: string): object => ({
  hookSpecificOutput: { hookEventName, additionalContext },
});
