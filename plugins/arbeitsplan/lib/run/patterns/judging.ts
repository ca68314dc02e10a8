/** The patterns whose agents judge the candidates that have passed. */
import { z } from "#kit/formats/schema.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { excerpt } from "#kit/util/quote.ts";
import { mask } from "#kit/util/secrets.ts";
import type { Phase } from "../../spec/spec.ts";
import { answerOf, eachSeat, exhibit, given, packetSeat } from "../seats.ts";
import { type Candidate, isUnjudged, passed, type Run, type Seat, VERDICTS } from "../state.ts";
import { applyBreaker, type Behaviour } from "./behaviour.ts";
import { type Court, tribunalOf } from "./tribunal.ts";

const MAX_REASON_LENGTH = 1000;
const verdictsSchema = z.record(z.string(), z.looseObject({ verdict: z.enum([...VERDICTS]), reason: z.string() }));

/** In the order of their hashes, which says nothing about them. */
export const awaitingVerdict = (run: Run): Candidate[] =>
  passed(run).filter(isUnjudged).sort((a, b) => a.commit.localeCompare(b.commit));

function verdictLines(folder: string, labels: Record<string, string>): string[] {
  const shape = Object.fromEntries(Object.keys(labels).map((label) => [label, { verdict: "...", reason: "..." }]));
  return [
    `Write ${join(folder, "verdict.json")} as ${JSON.stringify(shape)}`,
    `A verdict is one of: ${VERDICTS.join(", ")}.`,
  ];
}

function refereeSeat(run: Run, phase: Phase, candidates: Candidate[], route?: string): Seat {
  return packetSeat(run, phase, (folder) => {
    const { labels, lines } = exhibit(run, phase, folder, candidates);
    return {
      labels,
      lines: [
        "Judge these changes.",
        ...lines,
        ...given("Your route to a verdict", route),
        ...verdictLines(folder, labels),
      ],
    };
  });
}

function closeReview(run: Run, phase: Phase, binding = !!phase.breaker): string {
  const faults: string[] = [];
  const votes = run.seats.flatMap((seat) => {
    try {
      const written = answerOf(verdictsSchema, seat);
      return Object.entries(seat.labels ?? {}).flatMap(([label, about]) => {
        if (!written[label]) faults.push(`${seat.id}: no verdict on ${label}`);
        return written[label] ? [{ ...written[label], about }] : [];
      });
    } catch (error) {
      faults.push(`${seat.id}: ${messageOf(error)}`);
      return [];
    }
  });
  if (votes.length === 0) {
    throw new Refusal(`there is no verdict yet, so ${phase.id} stays open:\n  ${faults.join("\n  ")}`);
  }
  const asked = run.seats.flatMap(({ labels = {} }) => Object.values(labels));
  const batch = run.candidates.filter(({ id }) => asked.includes(id));
  for (const candidate of batch) {
    const own = votes.filter(({ about }) => about === candidate.id);
    const seats = asked.filter((id) => id === candidate.id).length;
    const tally = VERDICTS.map((word) => [word, own.filter(({ verdict }) => verdict === word).length] as const)
      .filter(([, count]) => count > 0);
    candidate.verdict = tally.find(([, count]) => count * 2 > seats)?.[0] ?? "cannot_judge";
    candidate.reasons = own.map(({ reason }) => excerpt(mask(reason), MAX_REASON_LENGTH));
    candidate.split = tally.length > 1 ? Object.fromEntries(tally) : undefined;
  }
  const measured = batch.filter(({ verdict }) => verdict !== "cannot_judge");
  const accepted = measured.filter(({ verdict }) => verdict === "accepted");
  const splits = batch.filter(({ split }) => split).map(({ id, split }) =>
    `split on ${id}: ${Object.entries(split!).map(([word, count]) => `${count} ${word}`).join(", ")}`
  );
  // Picking one of several is a referee's job, so only a breaker that the spec asks for applies here.
  const note = binding
    ? applyBreaker(run, phase, accepted.length, measured.length, true)
    : `${accepted.length} of ${measured.length} judged candidates accepted`;
  return [note, ...splits, ...faults].join("; ");
}

export const blindReferee: Behaviour = {
  open(run, phase) {
    const waiting = awaitingVerdict(run);
    return eachSeat(phase).slice(0, waiting.length)
      .map((seat, _, { length }) => refereeSeat(run, phase, waiting.filter((_, at) => at % length === seat)));
  },
  close: (run, phase) => closeReview(run, phase),
};

export const refereeBreaker: Behaviour = {
  open: blindReferee.open,
  close: (run, phase) => closeReview(run, phase, true),
};

export const refereeVote: Behaviour = {
  open: (run, phase) =>
    eachSeat(phase).map((seat) => refereeSeat(run, phase, awaitingVerdict(run), phase.angles?.[seat])),
  close: blindReferee.close,
};

const onCandidates: Court = {
  claim: () => "each change meets every criterion",
  exhibit: (run, phase, folder) => exhibit(run, phase, folder, awaitingVerdict(run)),
  ruling: (folder, labels) => ({ labels, lines: verdictLines(folder, labels!) }),
  plain: refereeVote,
};

export const refereeTribunal: Behaviour = tribunalOf(onCandidates);
