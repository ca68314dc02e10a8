/** Every file that `harness/data/` may hold. */
import { hookSettings } from "#kit/hook_settings.ts";
import { projectSettings } from "#kit/project_settings.ts";
import type { SettingsFile } from "#kit/settings.ts";
import { checkSettings } from "./check_settings.ts";
import { writeGuardSettings } from "./guard_list.ts";
import { laneSettings } from "./lanes.ts";
import { ruleSettings } from "./rules.ts";
import { chainSettings } from "./skill_chains.ts";
import { stagePolicy } from "./stage_policy.ts";
import { taskStoreSettings } from "./task_store_settings.ts";
import { teamSettings } from "./team.ts";

export function settingsFiles(hooks?: Parameters<typeof hookSettings>[0]): SettingsFile<unknown>[] {
  return [
    hookSettings(hooks),
    projectSettings,
    writeGuardSettings,
    laneSettings,
    taskStoreSettings,
    teamSettings,
    stagePolicy,
    chainSettings,
    checkSettings,
    ruleSettings,
  ];
}
