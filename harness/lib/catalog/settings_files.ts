/** Every file that `harness/data/` may hold. */
import { hookSettings } from "#kit/engine/hook_settings.ts";
import { projectSettings } from "#kit/project/project_settings.ts";
import type { SettingsFile } from "#kit/project/settings.ts";
import { checkSettings } from "../gate/check_settings.ts";
import { stagePolicy } from "../gate/policy.ts";
import { writeGuardSettings } from "../integrity/guarded_paths.ts";
import { packSettings } from "../packs/settings.ts";
import { ruleSettings } from "../rules/rules.ts";
import { laneSettings } from "../settings/lanes.ts";
import { teamSettings } from "../settings/team.ts";
import { taskStoreSettings } from "../tasks/settings.ts";
import { chainSettings } from "../telemetry/skill_chains.ts";
import { undoSettings } from "../undo/settings.ts";

export function settingsFiles(hooks?: Parameters<typeof hookSettings>[0]): SettingsFile<unknown>[] {
  return [
    hookSettings(hooks),
    projectSettings,
    writeGuardSettings,
    packSettings,
    undoSettings,
    laneSettings,
    taskStoreSettings,
    teamSettings,
    stagePolicy,
    chainSettings,
    checkSettings,
    ruleSettings,
  ];
}
