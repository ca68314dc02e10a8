/** Judges past calls by the code that enforces, under the project's settings or under proposed ones. */
import { Call } from "#kit/engine/call.ts";
import type { Objection } from "#kit/engine/decision.ts";
import { hookSettings } from "#kit/engine/hook_settings.ts";
import type { PastCall } from "#kit/engine/host_setup.ts";
import { judge } from "#kit/engine/judge.ts";
import type { HookEntry } from "#kit/engine/verdict.ts";
import { readValidText } from "#kit/fs/files.ts";
import { type Environment, foldsCase } from "#kit/fs/real_path.ts";
import { HOST_SETUP } from "#kit/hosts/setup.ts";
import { type Project, rootsOf } from "#kit/project/project.ts";
import { projectSettings } from "#kit/project/project_settings.ts";
import { MAX_SETTINGS_BYTES, readSettings, type SettingsFile } from "#kit/project/settings.ts";
import { messageOf, Unreadable } from "#kit/util/errors.ts";
import { once } from "#kit/util/lazy.ts";
import { basename } from "#kit/util/path.ts";
import { writeGuardSettings } from "../integrity/guarded_paths.ts";
import { ruleSettings } from "../rules/rules.ts";
import { laneSettings } from "../settings/lanes.ts";

/** Parsed settings, by their file's name. */
export type Settings = Map<string, unknown>;

const filesFor = (
  hooks: HookEntry[],
): SettingsFile<unknown>[] => [hookSettings(hooks), projectSettings, writeGuardSettings, laneSettings, ruleSettings];

/** Each proposal stands in for the settings file of its name, or else for the one whose keys it has. */
export function settingsWith(root: string, hooks: HookEntry[], proposals: string[] = []): Settings {
  const files = filesFor(hooks);
  const settings: Settings = new Map(files.map((file) => [file.name, readSettings(root, file).value]));
  for (const path of proposals) {
    const text = readValidText(path, MAX_SETTINGS_BYTES);
    if (text === undefined) throw new Unreadable(`${path}: no such file`);
    const named = files.filter(({ name }) => name === basename(path));
    const problems: string[] = [];
    const isTaken = (named.length ? named : files).some((file) => {
      try {
        return settings.set(file.name, file.parse(text));
      } catch (error) {
        problems.push(messageOf(error));
      }
    });
    const cause = problems.find((problem) => !/(?:^|\| )unknown key/.test(problem)) ??
      (named.length ? problems[0] : `it is none of ${files.map(({ name }) => name).join(", ")}`);
    if (!isTaken) throw new Unreadable(`${path}: ${cause}`);
  }
  return settings;
}

export interface Judged {
  /** The command without its secrets, or the tool and its path. */
  target(): string;
  objections: Objection[];
  /** Why a guard gave no verdict. */
  failures: string[];
}

export function replayer(
  project: Project,
  env: Environment,
  hooks: HookEntry[],
  settings: Settings,
): (past: PastCall) => Promise<Judged> {
  const [roots, folds] = [once(() => rootsOf(project)), once(() => foldsCase(project.root))];
  class Replayed extends Call {
    override readonly isPast = true;
    override readonly roots = roots;
    override readonly foldsCase = folds;
    constructor({ request, host = HOST_SETUP.host }: PastCall, override readonly branch: string | undefined) {
      super(host, request, { ...env, [host.startFolderVariable]: project.root }, project);
    }
    override settings<T>(file: SettingsFile<T>): T {
      return (settings.get(file.name) ?? super.settings(file)) as T;
    }
  }
  return async (past) => {
    const call = new Replayed(past, past.branch);
    const { objections, overridden, failures } = await judge(call, hooks, "some");
    return {
      target: () => call.command === undefined ? `${call.tool} ${call.target ?? ""}` : call.target!,
      objections: [...objections, ...overridden].filter(({ hook }) =>
        !failures.some((failure) => failure.hook === hook)
      ),
      failures: failures.map(({ hook, cause }) => `${hook}: ${cause}`),
    };
  };
}
