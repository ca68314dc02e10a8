/** How one version of a host's settings file weakens the hooks of another. */
import type { HookSummary } from "#kit/engine/host.ts";
import { DEFAULT_HOST } from "#kit/hosts/hosts.ts";

export interface Weakening {
  what: string;
  /** It concerns only hooks of the project's own, not Riegel's. */
  foreign: boolean;
}

export const repeatsShared = (path: string): boolean => DEFAULT_HOST.offSwitches.repeatsShared(path);

/** `spare`: Riegel's lines in this file only repeat those that the session has from another. */
export function weakenings(before: HookSummary, after: HookSummary, spare: boolean): Weakening[] {
  const lost = before.hooks.filter(({ identity, ours }) =>
    !(ours && spare) && !after.hooks.some((hook) => hook.identity === identity)
  );
  const switched = after.switches.filter((name) => !before.switches.includes(name));
  if (after.broken && lost.length) {
    return [{ what: `would make the host drop the file with its hooks: ${after.broken}`, foreign: false }];
  }
  return [
    ...switched.map((name) => ({ what: `would switch hooks off through ${name}`, foreign: false })),
    ...lost.map(({ event, ours }) => ({
      what: `would remove or alter ${ours ? "Riegel's" : "a"} ${event} hook`,
      foreign: !ours,
    })),
  ];
}
