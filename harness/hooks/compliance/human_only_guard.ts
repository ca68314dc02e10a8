/** Refuses to let an agent use the ways out that belong to the human. A program whose name cannot be known passes. */
import { describeRun, isKnown, type Run } from "#kit/activity.ts";
import { riegelVerb } from "#kit/engine/riegel_calls.ts";
import { compliance, deny, runIfMain } from "#kit/hook.ts";
import { SWITCH_VARIABLE } from "#kit/hosts/claude/settings_file.ts";

const HUMAN_VERBS = new Map([
  ["allow_once", "would let a refused call through"],
  ["accept_change", "would accept a change to a guarded file"],
  ["plan_approval", "would record a verdict on a plan"],
  ["install", "would install Riegel anew"],
  ["build_local", "would change which guards run"],
  ["uninstall", "would remove Riegel"],
]);

function onlyInforms(verb: string, args: string[]): boolean {
  const options = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined);
  const has = (flag: string): boolean =>
    options.some((arg, index) => arg === flag && !/^--(?:root|profile|plugins|rationale)$/.test(options[index - 1]));
  return has("--help") || has("-h") || (verb.endsWith("install") && has("--dry-run"));
}

/** A second Claude Code, started without the guards, would do the refused work unchecked. */
function startsUnguarded({ program, args, env }: Run): boolean {
  if (program !== "claude" && program !== "claude-code") return false;
  return args.some((arg) => /^--(?:bare|safe-mode)$|"disableAllHooks":\s*true/.test(arg)) ||
    Object.entries(env).some(([name, value]) => SWITCH_VARIABLE.test(name) && value !== "0" && value !== "");
}

function objectionTo(run: Run): string | undefined {
  const found = riegelVerb(run);
  if (!found) return startsUnguarded(run) ? "would start Claude Code without its guards" : undefined;
  if (!isKnown(found.verb)) return "might be one of the user's own commands, as its verb cannot be read";
  return onlyInforms(found.verb, found.args) ? undefined : HUMAN_VERBS.get(found.verb);
}

export const hook = compliance({
  purpose: "Refuses the human's own commands to agents: allow_once, accept_change, plan approval, install, uninstall.",
  on: { PreToolUse: ["shell"] },
  judge: ({ shell }) =>
    shell.runs.flatMap((run) => {
      const what = objectionTo(run);
      const instead = "Tell the user what you need and why; they can run it in their own terminal.";
      return what ? [deny(`${describeRun(run)} ${what}, and only a human may do that`, instead)] : [];
    }),
});

runIfMain(import.meta, hook);
