/** Refuses git commands that skip the repository's own hooks. An option that cannot be known passes. */
import { describeRun, isKnown } from "#kit/activity.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { type GitCall, gitCalls, repositoryOf } from "#kit/git.ts";
import { type Call, compliance, deny, firstOf, type Rule, runIfMain, type Verdict } from "#kit/hook.ts";
import { zoneOf } from "../../lib/losses/places.ts";

const NO_VERIFY: Rule = {
  id: "no-verify",
  purpose: "Refuses git's --no-verify.",
  stops: ["git commit --no-verify -m x", "git commit -anm x"],
  passes: ["git commit -m 'never use --no-verify'", "git push -n", "git -C /tmp/probe commit -n -m x"],
};
const HOOKS_PATH: Rule = {
  id: "hooks-path",
  purpose: "Refuses to point core.hooksPath elsewhere.",
  stops: ["git -c core.hooksPath=/dev/null commit -m x"],
  passes: ["git config --get core.hooksPath"],
};
const HOOKS_OFF_SWITCH: Rule = {
  id: "hooks-off-switch",
  purpose: "Refuses a git command under a variable that switches its hooks off.",
  stops: ["HUSKY=0 git commit -m x", "SKIP=ruff git commit -m x"],
  passes: ["HUSKY=0 npm ci"],
};
const UNINSTALL_HOOKS: Rule = {
  id: "uninstall-hooks",
  purpose: "Refuses to uninstall a hook manager's hooks.",
  stops: ["pre-commit uninstall"],
  passes: ["pre-commit install"],
};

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
  const current = call.settings("core.hooksPath").at(-1);
  const value = operands[at + 1];
  return call.has("--unset", "--unset-all") || operands[0] === "unset" || (value !== undefined && value !== current);
}

function judgeGit(call: GitCall): Verdict | undefined {
  const by = (how: string, rule: Rule): Verdict =>
    deny(`${describeRun(call.run)} would skip this repository's hooks, by ${how}`, INSTEAD, rule);
  if (call.verb === "config") return redirectsHooks(call) ? by("changing core.hooksPath", HOOKS_PATH) : undefined;
  if (!RUNS_HOOKS.includes(call.verb)) return undefined;
  const skips = call.abbreviates("--no-verify", 9) || (call.verb === "commit" && call.has("-n"));
  const offSwitch = call.verb === "push" && call.run.env.RIEGEL_DISABLE === "1"
    ? "RIEGEL_DISABLE"
    : Object.keys(OFF_SWITCHES).find((name) => OFF_SWITCHES[name].test(call.run.env[name] ?? ""));
  return firstOf([
    skips && call.given.at(-1)?.[0] !== "--verify" && by("--no-verify", NO_VERIFY),
    call.config.has("core.hookspath") && by("overriding core.hooksPath", HOOKS_PATH),
    !!offSwitch && by(offSwitch, HOOKS_OFF_SWITCH),
  ]);
}

/** A repository in a temp folder, unless it pushes, or is a work tree of one that lies elsewhere. */
function isThrowaway(git: GitCall, call: Call): boolean {
  const isTemporary = (path: string): boolean => zoneOf(realPath(path), call).kind === "temp";
  return git.verb !== "push" && !git.has("--global", "--system") && isKnown(git.cwd) && isTemporary(git.cwd) &&
    isTemporary(repositoryOf(git)?.commonDir ?? git.cwd) &&
    !gitCalls(call.shell).some(({ verb, operands }) => verb === "worktree" && operands[0] === "add");
}

export const hook = compliance({
  purpose: "Refuses git commands that skip the repository's own hooks.",
  rules: [NO_VERIFY, HOOKS_PATH, HOOKS_OFF_SWITCH, UNINSTALL_HOOKS],
  on: { PreToolUse: ["shell"] },
  judge: (call) => [
    ...gitCalls(call.shell).flatMap((git) => {
      const verdict = judgeGit(git);
      return verdict && !isThrowaway(git, call) ? verdict : [];
    }),
    ...call.shell.runs.filter(({ program, args }) => MANAGERS.includes(program) && args[0] === "uninstall")
      .map((run) => deny(`${describeRun(run)} would remove this repository's hooks`, INSTEAD, UNINSTALL_HOOKS)),
  ],
});

runIfMain(import.meta, hook);
