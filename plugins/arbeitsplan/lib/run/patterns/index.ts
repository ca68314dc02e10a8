/** Chooses what a phase does: what its pattern says, or, where that does not fit, what its kind alone does. */
import { builds, isAddedReview, isGroundwork, judges, type Pattern, patternOf } from "../../spec/fit.ts";
import type { Phase } from "../../spec/spec.ts";
import type { Run } from "../state.ts";
import { ablation } from "./ablation.ts";
import { type Behaviour, spare } from "./behaviour.ts";
import { batchBreaker, bestOfN, escalatingBatch, groundwork, synthesis } from "./building.ts";
import { awaitingVerdict, blindReferee, refereeBreaker, refereeTribunal, refereeVote } from "./judging.ts";
import { calibratedBatch, calibratedFixture, calibratedScript, scriptStep } from "./measuring.ts";
import { mapReduce, plainReading, readerTribunal, readerVote } from "./reading.ts";

type Choices = Partial<Record<Pattern, Behaviour>> & { otherwise: Behaviour };

const SCRIPTS: Choices = { "calibrate-then-measure": calibratedScript, otherwise: scriptStep };
const GROUNDWORK: Choices = { "calibrate-then-measure": calibratedFixture, otherwise: groundwork };
const BUILDERS: Choices = {
  "escalating-batch": escalatingBatch,
  "per-batch-breaker": batchBreaker,
  "select-then-synthesize": synthesis,
  "calibrate-then-measure": calibratedBatch,
  otherwise: bestOfN,
};
const REFEREES: Choices = {
  "per-batch-breaker": refereeBreaker,
  "self-consistency-vote": refereeVote,
  tribunal: refereeTribunal,
  otherwise: blindReferee,
};
const READERS: Choices = {
  "self-consistency-vote": readerVote,
  tribunal: readerTribunal,
  "map-reduce-disjoint": mapReduce,
  otherwise: plainReading,
};

const reviews = (run: Run, phase: Phase): boolean => judges(phase) && run.candidates.length > 0;

export function behaviourOf(run: Run, phase: Phase): Behaviour {
  const voted = ["tribunal", "self-consistency-vote"].includes(phase.pattern) && reviews(run, phase);
  if (run.version === 1 && voted) return refereeVote;
  const pattern = run.version === 1 ? undefined : patternOf(run.spec, phase);
  if (pattern === "ablation-matrix") return ablation;
  const choices = phase.kind === "script"
    ? SCRIPTS
    : builds(phase)
    ? isGroundwork(run.spec, phase) ? GROUNDWORK : BUILDERS
    : reviews(run, phase)
    ? REFEREES
    : READERS;
  return pattern && choices[pattern] || choices.otherwise;
}

/** Why the phase has nothing to do. */
export function idleReason(run: Run, phase: Phase): string | undefined {
  if (run.spec.backend.kind === "matrix" && phase.kind !== "script" && behaviourOf(run, phase) !== ablation) {
    return "the matrix backend starts no agents";
  }
  if (reviews(run, phase) && awaitingVerdict(run).length === 0) return "no candidate awaits a verdict";
  if (isAddedReview(phase) && spare(run) < (phase.fanOut ?? 1)) return "the budget has no dispatch left for a referee";
}
