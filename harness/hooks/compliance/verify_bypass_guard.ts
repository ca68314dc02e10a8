/** Refuses git commands that skip the repository's own hooks. An option that cannot be known passes. */
import { describeRun } from "#kit/activity.ts";
import { type GitCall, gitCalls, repositoryOf } from "#kit/git.ts";
import { configValue } from "#kit/git/repository.ts";
import { compliance, deny, runIfMain } from "#kit/hook.ts";

const RUNS_HOOKS = ["commit", "push", "merge", "pull", "rebase", "am", "cherry-pick", "revert"];
const MANAGERS = ["pre-commit", "pre_commit", "prek", "lefthook", "husky"];
const INSTEAD = "Let the hooks run, and fix what they report.";

/** Each hook manager's own off switch, with the values that throw it. */
const OFF_SWITCHES: Record<string, RegExp> = {
  HUSKY: /^0$/,
  HUSKY_SKIP_HOOKS: /^(?:1|true)$/,
  LEFTHOOK: /^(?:0|false)$/,
  LEFTHOOK_EXCLUDE: /./,
  SKIP: /./,
  SKIP_SIMPLE_GIT_HOOKS: /^1$/,
  OVERCOMMIT_DISABLE: /^1$/,
};

function redirectsHooks(call: GitCall): boolean {
  const { operands } = call;
  const at = operands.findIndex((operand) => operand.toLowerCase() === "core.hookspath");
  if (at < 0 || operands[0] === "get" || call.has("--get", "--get-all", "--get-regexp")) return false;
  const repository = repositoryOf(call);
  const current = repository && configValue(repository, "core", "hooksPath");
  const value = operands[at + 1];
  return call.has("--unset", "--unset-all") || operands[0] === "unset" || (value !== undefined && value !== current);
}

function bypassIn(call: GitCall): string | undefined {
  if (call.verb === "config") return redirectsHooks(call) ? "changing core.hooksPath" : undefined;
  if (!RUNS_HOOKS.includes(call.verb)) return undefined;
  const skips = call.abbreviates("--no-verify", 9) || (call.verb === "commit" && call.has("-n"));
  if (skips && call.given.at(-1)?.[0] !== "--verify") return "--no-verify";
  if (call.config.has("core.hookspath")) return "overriding core.hooksPath";
  if (call.verb === "push" && call.run.env.RIEGEL_DISABLE === "1") return "RIEGEL_DISABLE";
  return Object.keys(OFF_SWITCHES).find((name) => OFF_SWITCHES[name].test(call.run.env[name] ?? ""));
}

export const hook = compliance({
  purpose: "Refuses git commands that skip the repository's own hooks.",
  on: { PreToolUse: ["shell"] },
  judge: ({ shell }) => [
    ...gitCalls(shell).flatMap((call) => {
      const how = bypassIn(call);
      return how ? [deny(`${describeRun(call.run)} would skip this repository's hooks, by ${how}`, INSTEAD)] : [];
    }),
    ...shell.runs.filter(({ program, args }) => MANAGERS.includes(program) && args[0] === "uninstall")
      .map((run) => deny(`${describeRun(run)} would remove this repository's hooks`, INSTEAD)),
  ],
});

runIfMain(import.meta, hook);
