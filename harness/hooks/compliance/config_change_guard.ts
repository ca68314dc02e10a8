/** Keeps a settings change that turns hooks off from taking effect in the running session. */
import { realPath } from "#kit/fs/real_path.ts";
import { type Call, compliance, deny, runIfMain } from "#kit/hook.ts";
import {
  type HostSettings,
  LOCAL_SETTINGS,
  readHostSettings,
  registrationProblems,
  SHARED_SETTINGS,
  switchesIn,
  userSettingsPath,
} from "#kit/hosts/claude/settings_file.ts";
import { readManifest } from "#kit/install/manifest.ts";
import { isInstalledAt } from "#kit/project/project.ts";
import { messageOf } from "#kit/util/errors.ts";
import { join, resolve } from "#kit/util/path.ts";

function problemsOf(file: string, { project: { root }, env }: Call): string[] {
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

export const hook = compliance({
  purpose: "Holds back a settings change that would turn hooks off in the running session.",
  on: { ConfigChange: ["*"] },
  judge(call) {
    const { source = "", file_path } = call.payload;
    const usual = new Map([
      ["project_settings", join(call.project.root, SHARED_SETTINGS)],
      ["local_settings", join(call.project.root, LOCAL_SETTINGS)],
      ["user_settings", userSettingsPath(call.env)],
    ]).get(source);
    if (source === "policy_settings" || !(usual || file_path?.endsWith(".json"))) return;
    const file = resolve(call.cwd, file_path ?? usual!);
    const problems = problemsOf(file, call);
    if (problems.length === 0) return;
    return deny(
      `The change to ${call.show(file)} would turn hooks off (${problems.join("; ")}), so this session ignores it`,
      "Undo it in the file, which the next session would obey. To work without Riegel, start Claude Code with RIEGEL_DISABLE=1.",
    );
  },
});

runIfMain(import.meta, hook);
