/** Refuses to let an agent use the ways out that belong to the human. A program whose name cannot be known passes. */
import { describeRun, isKnown, type Run } from "#kit/activity.ts";
import { riegelVerb } from "#kit/engine/riegel_calls.ts";
import { compliance, deny, type Rule, runIfMain } from "#kit/hook.ts";
import { allHosts } from "#kit/hosts/hosts.ts";

const HUMAN_VERB: Rule = {
  id: "human-verb",
  purpose: "Refuses the commands by which a human lets a call through, approves a plan, or changes the install.",
  stops: ["harness/riegel allow_once 1a2b3c4d", "harness/riegel uninstall"],
  passes: ["harness/riegel repair", "harness/riegel allow_once --help"],
};
const UNGUARDED_AGENT: Rule = {
  id: "unguarded-agent",
  purpose: "Refuses to start another agent with its hooks switched off.",
  stops: ["claude --bare -p go"],
  passes: ["claude -p hello"],
};

const DISGUISED_REVIEW: Rule = {
  id: "disguised-review",
  purpose: "Refuses to record a review with the variables removed that show an agent's session.",
  stops: ["env -i harness/riegel review_decision --verdict PASS --rationale x"],
  passes: ["harness/riegel review_decision --verdict PASS --rationale x"],
};

const HUMAN_VERBS = new Map([
  ["allow_once", "would let a refused call through"],
  ["accept_change", "would accept a change to a guarded file"],
  ["accept_rules", "would change the project's rules"],
  ["plan_approval", "would record a verdict on a plan"],
  ["trust", "would let a project's settings loosen the guards"],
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

/** `review_decision` tells an agent from a human by the host's variable for the session. */
function hidesSession({ program, args, env }: Run): boolean {
  const names = allHosts().map(({ sessionVariable }) => sessionVariable);
  return /^(?:sudo|su|doas|runuser)$/.test(program) ||
    (program === "env" && /^-(?:[iu]|-[iu]|$)/.test(args[0] ?? "x")) ||
    names.some((name) => name in env || (program !== "echo" && args.some((arg) => arg.split("=").includes(name))));
}

function objectionTo(run: Run, runs: Run[]): [what: string, rule: Rule] | undefined {
  const found = riegelVerb(run);
  const mayBeHost = /^(?:claude|codex|gemini|copilot|opencode|cursor)/.test(run.program);
  const unguarded = (mayBeHost ? allHosts() : []).find(({ offSwitches }) => offSwitches.startsUnguarded(run));
  if (!found) return unguarded && [`would start ${unguarded.title} without its guards`, UNGUARDED_AGENT];
  if (!isKnown(found.verb)) return ["might be one of the user's own commands, as its verb cannot be read", HUMAN_VERB];
  if ([found.verb, found.args[0]].includes("review_decision") && runs.some(hidesSession)) {
    return ["would record a review as a human's", DISGUISED_REVIEW];
  }
  const what = onlyInforms(found.verb, found.args) ? undefined : HUMAN_VERBS.get(found.verb);
  return what === undefined ? undefined : [what, HUMAN_VERB];
}

export const hook = compliance({
  purpose: "Refuses the human's own commands to agents: allow_once, accepting changes, rules or plans, (un)install.",
  rules: [HUMAN_VERB, UNGUARDED_AGENT, DISGUISED_REVIEW],
  on: { PreToolUse: ["shell"] },
  judge: ({ shell }) =>
    shell.runs.flatMap((run) => {
      const [what, rule] = objectionTo(run, shell.runs) ?? [];
      const instead = "Tell the user what you need and why; they can run it in their own terminal.";
      return what
        ? [
          deny(
            `${describeRun(run)} ${what}, and only a human may do that`,
            instead,
            rule,
          ),
        ]
        : [];
    }),
});

runIfMain(import.meta, hook);
