/** The settings that an organisation lays down for Claude Code, which can keep a project's hooks from running. */
import process from "node:process";
import { entriesOf } from "../../fs/files.ts";
import type { Environment } from "../../fs/real_path.ts";
import { messageOf } from "../../util/errors.ts";
import { join } from "../../util/path.ts";
import { isOurHandler } from "./hook_command.ts";
import { type HostSettings, readHostSettings, registeredIn, userFolder } from "./settings_file.ts";

const MANAGED_FOLDER = process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";

const BLOCKS_HOOKS: Record<string, (value: unknown) => boolean> = {
  disableAllHooks: (value) => value === true,
  allowManagedHooksOnly: (value) => value === true,
  strictPluginOnlyCustomization: (value) => value === true || (Array.isArray(value) && value.includes("hooks")),
};

/** A later file outranks an earlier one. The last is Claude Code's copy of the settings that it gets from the server. */
function managedFiles(folder: string, env: Environment): string[] {
  const more = join(folder, "managed-settings.d");
  return [
    join(folder, "managed-settings.json"),
    ...entriesOf(more).map(({ name }) => name).filter((name) => /^[^.].*\.json$/.test(name)).sort()
      .map((name) => join(more, name)),
    join(userFolder(env), "remote-settings.json"),
  ];
}

/** Each names its file. */
export function managedProblems(env: Environment, folder: string = MANAGED_FOLDER): string[] {
  const problems: string[] = [];
  const files = managedFiles(folder, env).flatMap((path): [string, HostSettings][] => {
    try {
      return [[path, readHostSettings(path)]];
    } catch (error) {
      problems.push(`${path}: ${messageOf(error)}, so it is not known whether it lets this project's hooks run`);
      return [];
    }
  });
  const isManaged = files.some(([, settings]) => registeredIn(settings).some(({ handler }) => isOurHandler(handler)));
  for (const [key, blocks] of Object.entries(BLOCKS_HOOKS)) {
    const [path, settings] = files.findLast(([, each]) => key in each) ?? [];
    if (!blocks(settings?.[key]) || (isManaged && key !== "disableAllHooks")) continue;
    const remedy = key === "disableAllHooks" ? "take it out" : "copy Riegel's hooks into the managed settings";
    problems.push(`${path}: ${key} is set, so this project's hooks do not run; an administrator can ${remedy}`);
  }
  return problems;
}
