/** The files and options by which Claude Code's hooks are switched off. */
import type { HookSummary, OffSwitches } from "../../engine/host.ts";
import { type Environment, realPath } from "../../fs/real_path.ts";
import { readManifest } from "../../install/manifest.ts";
import { hidesInstall } from "../../project/installs.ts";
import { isInstalledAt } from "../../project/project.ts";
import { messageOf } from "../../util/errors.ts";
import { join, resolve } from "../../util/path.ts";
import { isOurHandler } from "./hook_command.ts";
import {
  type HostSettings,
  identityOf,
  LOCAL_SETTINGS,
  parseHostSettings,
  readHostSettings,
  registeredIn,
  registrationProblems,
  SHARED_SETTINGS,
  SWITCH_VARIABLE,
  switchesIn,
  userSettingsPath,
} from "./settings_file.ts";

function summarize(text: string): HookSummary {
  let settings: HostSettings;
  try {
    settings = parseHostSettings(text);
  } catch (error) {
    return { broken: messageOf(error), switches: [], hooks: [] };
  }
  const hooks = registeredIn(settings).map((each) => ({
    identity: identityOf(each),
    event: each.event,
    ours: isOurHandler(each.handler),
  }));
  return { switches: switchesIn(settings), hooks };
}

function problemsOf(file: string, root: string, env: Environment): string[] {
  const startedAtRoot = realPath(resolve(env.CLAUDE_PROJECT_DIR || root)) === realPath(root);
  // A session that was started in a subfolder has its hooks from the local file.
  const registers = isInstalledAt(root) &&
    realPath(file) === realPath(join(root, startedAtRoot ? SHARED_SETTINGS : LOCAL_SETTINGS));
  let settings: HostSettings;
  try {
    settings = readHostSettings(file);
  } catch (error) {
    return registers ? [`it cannot be loaded: ${messageOf(error)}`] : [];
  }
  // A variable that this session already has is no change.
  const isNew = (name: string): boolean =>
    !name.startsWith("env.") || env[name.slice(4)] !== String(settings.env?.[name.slice(4)]);
  const switches = switchesIn(settings).filter(isNew).map((name) => `it sets ${name}`);
  return [...switches, ...registers ? registrationProblems(settings, readManifest(root).registration) : []];
}

export const offSwitches: OffSwitches = {
  files: (root, env) =>
    [...new Set([root, resolve(env.CLAUDE_PROJECT_DIR || root)])]
      .flatMap((folder) => [join(folder, SHARED_SETTINGS), join(folder, LOCAL_SETTINGS)]).concat(userSettingsPath(env)),
  isProjectFile: (path) => path.endsWith(`/${SHARED_SETTINGS}`) || path.endsWith(`/${LOCAL_SETTINGS}`),
  sharedFile: SHARED_SETTINGS,
  repeatsShared: (path) => path.endsWith(LOCAL_SETTINGS),
  inText: [/"disableAllHooks"\s*:\s*true/],
  summarize,
  afterChange({ cwd, details: { scope = "", file: named } }, root, env) {
    const usual = new Map([
      ["project_settings", join(root, SHARED_SETTINGS)],
      ["local_settings", join(root, LOCAL_SETTINGS)],
      ["user_settings", userSettingsPath(env)],
    ]).get(scope);
    if (scope === "policy_settings" || !(usual || named?.endsWith(".json"))) return undefined;
    const file = resolve(cwd, named ?? usual!);
    return { file, problems: problemsOf(file, root, env) };
  },
  startsUnguarded: ({ program, args, env }) =>
    (program === "claude" || program === "claude-code") &&
    (args.some((arg) => /^--(?:bare|safe-mode)$|"disableAllHooks":\s*true/.test(arg)) ||
      Object.entries(env).some(([name, value]) =>
        (SWITCH_VARIABLE.test(name) || hidesInstall(name)) && value !== "0" && value !== ""
      )),
};
