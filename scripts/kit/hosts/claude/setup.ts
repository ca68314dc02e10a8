/** Registers Riegel with Claude Code, proves the registration live, and finds past sessions. */
import { spawnSync } from "node:child_process";
import { PROBE_SESSION } from "../../engine/arrivals.ts";
import type { HostSetup, ProbeAnswer } from "../../engine/host_setup.ts";
import type { Environment } from "../../fs/real_path.ts";
import { join } from "../../util/path.ts";
import { editAllowRules, SKILLS_FOLDER } from "./allow_rules.ts";
import { awayHandler, type Handler, isOurHandler, projectHandler } from "./hook_command.ts";
import { claude } from "./host.ts";
import { managedProblems } from "./managed_settings.ts";
import { callsIn } from "./past_calls.ts";
import { registrationEdits } from "./register_local.ts";
import { toolFieldsOf } from "./request.ts";
import {
  LOCAL_SETTINGS,
  readHostSettings,
  registeredIn,
  registrationProblems,
  SHARED_SETTINGS,
  switchesIn,
  userSettingsPath,
} from "./settings_file.ts";
import { sessionsIn, sessionsOf, transcriptFiles } from "./transcripts.ts";

const PROBE_TIMEOUT_MS = 60_000;

function registeredCommand(file: string, event: string): string {
  const found = registeredIn(readHostSettings(file)).find((each) => each.event === event && isOurHandler(each.handler));
  return (found?.handler as Handler).command;
}

function probe(
  root: string,
  command: string,
  id: string,
  env: Environment,
  file = join(root, SHARED_SETTINGS),
): ProbeAnswer {
  const call = {
    session_id: PROBE_SESSION,
    cwd: root,
    ...toolFieldsOf({ command }),
    tool_use_id: `${PROBE_SESSION}-${id}`,
    // An install that follows another at once must not be taken for a repeat.
    prompt_id: String(Date.now()),
  };
  const send = (event: string) =>
    spawnSync("sh", ["-c", registeredCommand(file, event)], {
      cwd: root,
      env: { ...env, CLAUDE_PROJECT_DIR: root, RIEGEL_DISABLE: "" },
      input: JSON.stringify({ ...call, hook_event_name: event }),
      encoding: "utf8",
      timeout: PROBE_TIMEOUT_MS,
    });
  const { status, stdout, stderr, error } = send("PreToolUse");
  if (status === 0) send("PostToolUse");
  const answer = stdout?.startsWith("{") ? JSON.parse(stdout).hookSpecificOutput ?? {} : {};
  const reason: string = answer.permissionDecisionReason ?? answer.additionalContext ?? "";
  return {
    verdict: reason ? answer.permissionDecision ?? "warn" : "pass",
    reason,
    failure: status === 0 || reason ? undefined : error?.message || stderr || `it exited with ${status}`,
  };
}

export const claudeSetup: HostSetup = {
  host: claude,
  sharedFile: SHARED_SETTINGS,
  localFile: LOCAL_SETTINGS,
  skillsFolder: SKILLS_FOLDER,
  editAllowRules,
  registration: (events, form, hosts, forUser) =>
    Object.fromEntries(
      events.map((event) => [event, forUser ? awayHandler(event) : projectHandler(event, form, hosts)]),
    ),
  registrationEdits,
  registrationProblems: (path, wanted) => registrationProblems(readHostSettings(path), wanted),
  switchesIn: (path) => switchesIn(readHostSettings(path)),
  userFile: userSettingsPath,
  managedProblems,
  probe,
  sessionsOf,
  sessionsIn,
  transcriptFiles,
  callsIn,
};
