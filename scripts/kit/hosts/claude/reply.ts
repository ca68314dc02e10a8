/**
 * Words a decision the way Claude Code expects it. It never says `allow`, which would skip the user's own prompt.
 *
 * ```ts
 * replyTo("PreToolUse", await judge(call, hooks, "all")); // { stdout: "", exitCode: 0 }
 * ```
 */
import { allowOnceCode, type Decision, reasonWithRule } from "../../engine/decision.ts";
import type { Reply } from "../../engine/host.ts";
import { launcherName } from "../../project/installs.ts";
import { mask } from "../../util/secrets.ts";

/**
 * The events whose answer may carry context for the model. At Stop it gives the model one more turn. SubagentStop is
 * left out, as the answer to that turn would take the place of the subagent's report.
 */
const WITH_CONTEXT = /^(?:PreToolUse|PostToolUse|PostToolUseFailure|SessionStart|SubagentStart|UserPromptSubmit|Stop)$/;

/** A question needs no way out, as the user can say yes. */
const codeOf = (decision: Decision): string | undefined =>
  decision.outcome === "deny" ? allowOnceCode(decision) : undefined;

function reasonOf(decision: Decision): string {
  const lines = decision.objections.map((objection) => `[${objection.hook}] ${reasonWithRule(objection)}`);
  const code = codeOf(decision);
  const wayOut = `If it must run as it is, the user can allow it once: ! ${launcherName()} allow_once ${code}`;
  return [...lines, ...code ? [wayOut] : []].join("\n");
}

/** `prolonged`: a Stop hook has kept this turn going already, and a mere warning must not do so again. */
export function replyTo(event: string, decision: Decision, prolonged = false): Reply {
  const { outcome } = decision;
  const reason = reasonOf(decision);
  const notices = decision.notices.map((notice) => `Riegel: ${mask(notice)}`);
  const code = codeOf(decision);
  // The host cuts a long reason short on the screen, and shows this whole.
  if (code) notices.push(`Riegel: to allow this call once, type ! ${launcherName()} allow_once ${code}`);
  const answer: Record<string, unknown> = {};
  if (outcome === "warn" && WITH_CONTEXT.test(event) && !prolonged) {
    answer.hookSpecificOutput = { hookEventName: event, additionalContext: reason };
  } else if (outcome === "warn") notices.push(reason);
  else if (outcome !== "pass" && event === "PreToolUse") {
    answer.hookSpecificOutput = { hookEventName: event, permissionDecision: outcome, permissionDecisionReason: reason };
  } else if (outcome === "deny") Object.assign(answer, { decision: "block", reason });
  if (notices.length) answer.systemMessage = [...new Set(notices)].join("\n");
  return {
    stdout: Object.keys(answer).length ? `${JSON.stringify(answer)}\n` : "",
    stderr: outcome === "deny" ? `${reason}\n` : "",
    exitCode: outcome === "deny" ? 2 : 0,
  };
}
