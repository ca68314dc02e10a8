/** Registers Riegel with Claude Code, proves the registration live, and finds past sessions. */
import { spawnSync } from "node:child_process";
import type { HostSetup, ProbeAnswer } from "../../engine/host_setup.ts";
import type { Environment } from "../../fs/real_path.ts";
import { join } from "../../util/path.ts";
import { editAllowRules, SKILLS_FOLDER } from "./allow_rules.ts";
import { type Handler, isOurHandler, projectHandler } from "./hook_command.ts";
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
const PROBE_SESSION = "riegel-install-proof";

function registeredCommand(root: string, event: string): string {
  const found = registeredIn(readHostSettings(join(root, SHARED_SETTINGS))).find((each) =>
    each.event === event && isOurHandler(each.handler)
  );
  return (found?.handler as Handler).command;
}

function probe(root: string, command: string, id: string, env: Environment): ProbeAnswer {
  const call = {
    session_id: PROBE_SESSION,
    cwd: root,
    ...toolFieldsOf({ command }),
    tool_use_id: `${PROBE_SESSION}-${id}`,
  };
  const send = (event: string) =>
    spawnSync("sh", ["-c", registeredCommand(root, event)], {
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
  registration: (events, form) => Object.fromEntries(events.map((event) => [event, projectHandler(event, form)])),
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
