/** What the two guards share: who is calling, the way out, and failing closed. */
import { TooComplex } from "#kit/activity.ts";
import { exists } from "#kit/fs/files.ts";
import { type Call, deny, type Verdict } from "#kit/hook.ts";
import { layoutAt } from "#kit/project/layout.ts";
import { messageOf } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { shellLine } from "#kit/util/quote.ts";
import { OUTPUT } from "./output.ts";

export const SCOPE = `${OUTPUT}/remediation_scope.json`;
export const SETTINGS = ".claude/zeugnis.jsonc";
export const SWITCH = "ZEUGNIS_DISABLE_GUARD";

export type Role = "remediator" | "killer" | "auditor";

/** A copy of an agent in a project's own folder has no plugin prefix. */
export function roleOf({ agentType: type = "" }: Call): Role | undefined {
  const name = type.replace(/^zeugnis:/, "");
  if (name === "zeugnis-remediator") return "remediator";
  if (name === "mutation-killer") return "killer";
  const audits = name !== type || /^(?:dependency|assertion|contract|agentic-reliability)-auditor$/.test(name);
  return audits ? "auditor" : undefined;
}

export function closeLine(call: Call, root: string): string {
  const plugin = call.env[call.host.pluginFolderVariable];
  return plugin && !exists(layoutAt(call.project.root).launcher)
    ? shellLine(["node", join(plugin, "scripts/remediation_scope.js"), "close", root])
    : call.riegel(`remediation_scope ${shellLine(["close", root])}`);
}

type Answer = Verdict | undefined;

/** Every denial names the switch. With the switch on, nothing is denied or spent, and what was let through is traced. */
export async function guarded(
  hook: string,
  call: Call,
  judge: (root: string) => Answer | Promise<Answer>,
): Promise<Answer> {
  const root = call.holderOf(OUTPUT);
  if (!root) return;
  const isOff = call.env[SWITCH] === "1";
  let verdict: Answer;
  try {
    verdict = await judge(root);
  } catch (error) {
    if (error instanceof TooComplex && !isOff) throw error;
    verdict = deny(`This call is unchecked: ${messageOf(error)}`, "Tell the user.");
  }
  if (!verdict) return;
  const note = `${SWITCH}=1: ${verdict.reason ?? "an edit that was not counted"}`;
  if (isOff) return { effects: [{ run: () => call.trace("gate_override", { hook, note }) }] };
  const wayOut = `The user can switch this guard off by starting ${call.host.title} with ${SWITCH}=1.`;
  return verdict.reason ? { ...verdict, reason: `${verdict.reason} ${wayOut}` } : verdict;
}
