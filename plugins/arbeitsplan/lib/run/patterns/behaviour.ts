/** What a pattern is to the run, and the breaker that several of them apply. */
import type { Environment } from "#kit/fs/real_path.ts";
import { isAddedReview } from "../../spec/fit.ts";
import { dispatchesOf, type Phase } from "../../spec/spec.ts";
import { entries, type Ledger } from "../ledger.ts";
import { folderOf, Halt, isAlive, type Run, type Seat } from "../state.ts";

const DEFAULT_BREAKER = { acceptNumerator: 2, acceptDenominator: 3 };

export interface Means {
  env: Environment;
  /** The phase is to close with what there is. */
  hurries: boolean;
  /** The Claude Code that a matrix starts. */
  claude: string;
  say(line: string): void;
}

/** The seats of the phase's next step, or the note with which the phase closes. */
export type Turn = Seat[] | string;

export interface Behaviour {
  open(run: Run, phase: Phase, means: Means): Turn | Promise<Turn>;
  /** A Refusal leaves the step open. */
  close(run: Run, phase: Phase, means: Means): Turn | Promise<Turn>;
}

export const ledgerOf = (run: Run): Ledger => ({ folder: folderOf(run), dispatches: run.spec.budget.totalDispatches });
export const unspent = (run: Run): number => run.spec.budget.totalDispatches - entries(ledgerOf(run), "budget").length;

/** What the open phase may spend without starving a later one. */
export const spare = (run: Run): number =>
  unspent(run) - dispatchesOf(run.spec.phases.slice(run.at + 1).filter((phase) => !isAddedReview(phase)));

/** Why the batch falls short, if it does. The rate is this batch's alone, and leaves out what could not be measured. */
export function shortfall(
  phase: Phase,
  good: number,
  measured: number,
  what = "candidates got through",
): string | undefined {
  const { acceptNumerator, acceptDenominator } = phase.breaker ?? DEFAULT_BREAKER;
  if (good * acceptDenominator >= measured * acceptNumerator) return;
  return `the breaker tripped: ${good} of ${measured} measured ${what} ${phase.id}, and ${acceptNumerator} in ${acceptDenominator} must`;
}

/** A breaker that is not `binding` only stops further building, as long as a candidate is left. */
export function applyBreaker(
  run: Run,
  phase: Phase,
  good: number,
  measured: number,
  binding = !!phase.breaker,
): string {
  const why = shortfall(phase, good, measured);
  if (!why) return `${good} of ${measured} measured candidates got through ${phase.id}`;
  run.tripped = why;
  if (binding || !run.candidates.some(isAlive)) throw new Halt(why);
  return why;
}
