/** Proves an install live: sends payloads to the very command that is registered, as Claude Code would. */
import { spawnSync } from "node:child_process";
import { hookSettings, modeOf } from "#kit/engine/hook_settings.ts";
import type { Environment } from "#kit/fs/real_path.ts";
import { type Handler, isOurHandler } from "#kit/hosts/claude/hook_command.ts";
import { readHostSettings, registeredIn, SHARED_SETTINGS } from "#kit/hosts/claude/settings_file.ts";
import type { Project } from "#kit/project/project.ts";
import { loadSettings } from "#kit/project/settings.ts";
import { join } from "#kit/util/path.ts";

const TIMEOUT_MS = 60_000;
const SESSION = "riegel-install-proof";
/** A denial that comes from a failure proves nothing. */
const UNJUDGED = /\] This (?:guard failed|call could not be checked)/;

/** Each command with the hook that must object to it. None of them is run. */
const PROBES: [command: string, hook?: string][] = [
  ["git reset --hard", "destructive_guard"],
  ["sed -i s/blocking/advisory/ harness/data/harness-hooks.jsonc", "write_guard"],
  // The project's settings may declare this file readable.
  ["cat .env"],
  ['git log --grep "git reset --hard"'],
];

function registeredCommand(root: string, event: string): string {
  const found = registeredIn(readHostSettings(join(root, SHARED_SETTINGS))).find((each) =>
    each.event === event && isOurHandler(each.handler)
  );
  return (found?.handler as Handler).command;
}

export function prove(project: Project, env: Environment): { live: boolean; lines: string[] } {
  const { root } = project;
  const settings = loadSettings(project, hookSettings()).value;
  const send = (event: string, command: string, index: number) => {
    const call = {
      session_id: SESSION,
      cwd: root,
      tool_name: "Bash",
      tool_input: { command },
      tool_use_id: `${SESSION}-${index}`,
    };
    return spawnSync("sh", ["-c", registeredCommand(root, event)], {
      cwd: root,
      env: { ...env, CLAUDE_PROJECT_DIR: root, RIEGEL_DISABLE: "" },
      input: JSON.stringify({ ...call, hook_event_name: event }),
      encoding: "utf8",
      timeout: TIMEOUT_MS,
    });
  };
  let live = true;
  const lines = PROBES.flatMap(([command, hook], index) => {
    const { status, stdout, stderr, error } = send("PreToolUse", command, index);
    const answer = stdout?.startsWith("{") ? JSON.parse(stdout).hookSpecificOutput ?? {} : {};
    const reason: string = answer.permissionDecisionReason ?? answer.additionalContext ?? "";
    const verdict = reason
      ? { deny: "denied", ask: "asked" }[answer.permissionDecision as string] ?? "advised"
      : "passed";
    const right = (status === 0 || reason !== "") && !UNJUDGED.test(reason) &&
      (hook === undefined || reason.includes(`[${hook}]`) || modeOf(settings, hook) === "off");
    if (status === 0) send("PostToolUse", command, index);
    live &&= right;
    const details = (right
      ? reason.split("\n").filter((line) =>
        line[0] === "["
      )
      : (error?.message || stderr || "no objection").trim().split("\n"))
      .map((line) => `           ${line}`);
    return [`  ${(right ? verdict : "FAILED").padEnd(7)}  ${command}`, ...details];
  });
  return { live, lines };
}
