/** How one version of a Claude Code settings file weakens the hooks of another. */
import { isOurHandler } from "#kit/hosts/claude/hook_command.ts";
import {
  type HostSettings,
  identityOf,
  parseHostSettings,
  registeredIn,
  switchesIn,
} from "#kit/hosts/claude/settings_file.ts";
import { messageOf } from "#kit/util/errors.ts";

/** All that matters about a settings file. It holds no values from it: `env` may have secrets. */
export interface Stance {
  /** Why Claude Code would not load the file. */
  broken?: string;
  switches: string[];
  /** For each registered hook, its event and whose it is. */
  hooks: { identity: string; event: string; ours: boolean }[];
}

export function stanceOf(text: string): Stance {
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

export interface Weakening {
  what: string;
  /** It concerns only hooks of the project's own, not Riegel's. */
  foreign: boolean;
}

/** `spare`: Riegel's lines in this file only repeat those that the session has from another. */
export function weakenings(before: Stance, after: Stance, spare: boolean): Weakening[] {
  const lost = before.hooks.filter(({ identity, ours }) =>
    !(ours && spare) && !after.hooks.some((hook) => hook.identity === identity)
  );
  const switched = after.switches.filter((name) => !before.switches.includes(name));
  if (after.broken && lost.length) {
    return [{ what: `would make Claude Code drop the file with its hooks: ${after.broken}`, foreign: false }];
  }
  return [
    ...switched.map((name) => ({ what: `would switch hooks off through ${name}`, foreign: false })),
    ...lost.map(({ event, ours }) => ({
      what: `would remove or alter ${ours ? "Riegel's" : "a"} ${event} hook`,
      foreign: !ours,
    })),
  ];
}
