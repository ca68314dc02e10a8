/** The round breaker. A round is one start of a building phase, with the verdicts on its candidates. */
import { readDocument } from "#kit/formats/json_documents.ts";
import { exists } from "#kit/fs/files.ts";
import { join } from "#kit/util/path.ts";
import { excerpt } from "#kit/util/quote.ts";
import { isRunId, RUNS } from "./scope.ts";
import { type Candidate, Halt, isAlive, type Run } from "./state.ts";

const DEFAULT_ROUNDS = 3;
const MAX_BLOCKER_LENGTH = 200;

type History = Pick<Run, "candidates" | "earlierRounds">;

function blockerOf({ checks, why, reasons, verdict }: Candidate): string {
  const failed = checks.find(({ result }) => result === "failed");
  return failed ? `check ${failed.id} failed` : excerpt(why ?? reasons?.join(" ") ?? verdict!, MAX_BLOCKER_LENGTH);
}

/** What stopped each round since the last that left a usable candidate. A round that measured nothing does not count. */
export function lostRounds({ candidates, earlierRounds = [] }: History): string[] {
  const measured = candidates.filter(({ status }) => status !== "unmeasured");
  const keyOf = ({ phase, round }: Candidate): string => `${phase} ${round}`;
  let lost = earlierRounds;
  for (const key of new Set(measured.map(keyOf))) {
    const round = measured.filter((candidate) => keyOf(candidate) === key);
    lost = round.some(isAlive) ? [] : [...lost, [...new Set(round.map(blockerOf))].join("; ")];
  }
  return lost;
}

/** Undefined when that run has no result here. */
export function lostRoundsOf(root: string, runId: string): string[] | undefined {
  const file = join(root, RUNS, runId, "run.json");
  return isRunId(runId) && exists(file) ? lostRounds({ candidates: [], ...readDocument(file) as object }) : undefined;
}

/** Why no further round may start. It halts a run that has nothing to land. */
export function roundBreaker(run: Run): string | undefined {
  const lost = lostRounds(run);
  if (lost.length < (run.spec.roundBreaker?.maxAdvancingRounds ?? DEFAULT_ROUNDS)) return;
  const moves = new Set(lost).size === lost.length ? ", each for another reason" : "";
  const why = `the round breaker tripped: ${lost.length} rounds in a row gave nothing to land${moves} (${
    lost.join(" | ")
  })`;
  if (run.candidates.some(isAlive)) return why;
  throw new Halt(`${why}. Rethink the problem, or raise roundBreaker.maxAdvancingRounds.`);
}
