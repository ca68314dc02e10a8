/** Other plugins' skills that belong to a run: each is held until its beat, and is then due. */
import { Refusal } from "#kit/util/errors.ts";
import { pluginFolder } from "../spec/plugins.ts";
import type { Delegate } from "../spec/schema.ts";
import { entries, type Ledger } from "./ledger.ts";
import { isCallOf } from "./scope.ts";
import type { Run } from "./state.ts";

export interface DelegateState {
  skill: string;
  optional: boolean;
  /** `dropped`: it is optional and its plugin is not in sight. `waived`: the run was told to go on without it. */
  status: "waiting" | "due" | "ran" | "dropped" | "waived";
  beat?: string;
}

/** A marker is reached when its phase has closed, and a phase when it opens. Any other beat is the run's start. */
function isReached({ spec: { phases }, at }: Run, { beat }: Delegate): boolean {
  const maker = phases.findIndex(({ marker }) => marker === beat);
  return maker >= 0 ? at > maker : at >= phases.findIndex(({ id }) => id === beat);
}

export function delegatesOf(run: Run, ledger: Ledger): DelegateState[] {
  if (run.version === 1 || !run.spec.delegates) return [];
  const called = entries(ledger, "dispatch");
  return run.spec.delegates.map((delegate): DelegateState => {
    const { plugin, beat, optional = false } = delegate;
    const skill = delegate.skill.includes(":") ? delegate.skill : `${plugin}:${delegate.skill}`;
    const known = { skill, optional, beat };
    if (!isReached(run, delegate)) return { ...known, status: "waiting" };
    if (called.some(({ target }) => isCallOf(skill, target))) return { ...known, status: "ran" };
    if (run.waived?.some((name) => isCallOf(skill, name))) return { ...known, status: "waived" };
    return { ...known, status: optional && !pluginFolder(run.root, plugin) ? "dropped" : "due" };
  });
}

export const owedDelegates = (run: Run, ledger: Ledger): string[] =>
  delegatesOf(run, ledger).filter(({ status, optional }) => status === "due" && !optional).map(({ skill }) => skill);

export function demandDelegates(run: Run, ledger: Ledger, without: string[]): void {
  const unknown = without.find((name) => !delegatesOf(run, ledger).some(({ skill }) => isCallOf(skill, name)));
  if (unknown) throw new Refusal(`${unknown} is no delegate of this run`);
  run.waived = [...run.waived ?? [], ...without];
  const [owed] = owedDelegates(run, ledger);
  if (owed) {
    throw new Refusal(
      `the delegate ${owed} is due, and the guard has seen no call of it. Call that skill; if it cannot be, ask the user before adding --without ${owed}.`,
    );
  }
}
