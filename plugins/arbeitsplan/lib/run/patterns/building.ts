/** The patterns whose agents write, each in a worktree. */
import { Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import type { Phase } from "../../spec/spec.ts";
import { keep, measure, trespass } from "../checks.ts";
import { roundBreaker } from "../rounds.ts";
import { eachSeat, given, writerSeats } from "../seats.ts";
import { type Candidate, folderOf, landable, passed, type Run, type Seat } from "../state.ts";
import { applyBreaker, type Behaviour, type Means, shortfall, type Turn } from "./behaviour.ts";

/** The candidate that the phase's worktrees start from, if any. */
function continued(run: Run, phase: Phase): Candidate | undefined {
  const best = [...landable(run), ...passed(run).filter(({ verdict }) => !verdict)];
  return best.find((each) => phase.base ? each.phase === phase.base : phase.kind === "single-writer");
}

function openRound(run: Run, phase: Phase, seats: () => Seat[], heedsBreaker = true): Turn {
  const stopped = (heedsBreaker && run.tripped) || (run.version > 1 && roundBreaker(run));
  if (stopped) return `skipped: ${stopped}`;
  run.from = continued(run, phase)?.commit ?? run.base;
  run.round = (run.round ?? 0) + 1;
  return seats();
}

const ofRound = (run: Run): Candidate[] => run.candidates.filter(({ round }) => round === run.round);

async function measureBatch(run: Run, phase: Phase, { env }: Means): Promise<[good: number, measured: number]> {
  const batch: Candidate[] = [];
  for (const seat of run.seats) batch.push(await measure(run, seat, env));
  const measured = batch.filter(({ status }) => status !== "unmeasured");
  const hasOthers = landable(run).length > 0 || passed(run).some(({ round }) => round && round === run.round);
  if (measured.length === 0 && !hasOthers) {
    const whys = batch.map(({ id, why }) => `\n  ${id}: ${why}`).join("");
    throw new Refusal(`no candidate could be measured, so ${phase.id} stays open:${whys}`);
  }
  run.candidates.push(...batch);
  return [measured.filter(({ status }) => status === "passed").length, measured.length];
}

const patchFile = (run: Run, id: string): string => join(folderOf(run), "candidates", `${id}.patch`);

function borrowing(run: Run, phase: Phase): string[] {
  const start = continued(run, phase);
  const others = run.candidates.filter((each) => each !== start && each.patchBytes > 0).map((each) =>
    `- ${patchFile(run, each.id)} (${[each.status, each.verdict].filter(Boolean).join(", ")}) ${
      each.reasons?.join(" ") ?? ""
    }`.trim()
  );
  const on = phase.borrowGate?.mustBeatWinnerOn ?? "an acceptance criterion";
  return [
    start ? "Your worktree holds the winning candidate. The others are:" : "No candidate was accepted. They were:",
    ...others,
    ...start
      ? given("Borrow from them only what beats the worktree's code on", on)
      : ["Make one solution from their best parts."],
  ];
}

export const bestOfN: Behaviour = {
  open: (run, phase) =>
    openRound(run, phase, () => writerSeats(run, phase, eachSeat(phase), phase.borrowGate && borrowing(run, phase))),
  close: async (run, phase, means) => applyBreaker(run, phase, ...await measureBatch(run, phase, means)),
};

export const batchBreaker: Behaviour = {
  open: bestOfN.open,
  close: async (run, phase, means) => applyBreaker(run, phase, ...await measureBatch(run, phase, means), true),
};

/** One candidate, then two, then four, for as long as each batch holds. */
export const escalatingBatch: Behaviour = {
  open: (run, phase) => openRound(run, phase, () => writerSeats(run, phase, [0])),
  async close(run, phase, means) {
    const width = run.seats.length;
    const [good, measured] = await measureBatch(run, phase, means);
    const left = eachSeat(phase).slice(ofRound(run).length);
    if (left.length && measured > 0 && !shortfall(phase, good, measured)) {
      return writerSeats(run, phase, left.slice(0, 2 * width));
    }
    const note = applyBreaker(run, phase, good, measured);
    return left.length ? `${note}; it was not widened to the other ${left.length}` : note;
  },
};

export const synthesis: Behaviour = {
  // A weak batch speaks against more of its kind, and not against improving its winner.
  open: (run, phase) => openRound(run, phase, () => writerSeats(run, phase, [0], borrowing(run, phase)), false),
  async close(run, phase, means) {
    const winner = continued(run, phase);
    const note = await bestOfN.close(run, phase, means);
    const on = [phase.borrowGate?.mustBeatWinnerOn ?? []].flat();
    if (winner && on.length) run.candidates.at(-1)!.mustBeat = { candidate: winner.id, on };
    return note;
  },
};

/** Fixtures and groundwork are not solutions: later candidates start from them, and they land with the winner. */
export const groundwork: Behaviour = {
  open: bestOfN.open,
  close(run, phase) {
    const commits = run.seats.map((seat) => keep(run, seat).commit).filter((commit) => commit !== run.from);
    const isFixture = phase.kind === "referee-fixture";
    if (!commits.length && isFixture && (run.carried?.length || (run.halts && run.base !== run.start))) {
      return "the tests were there already";
    }
    if (commits.length !== 1) {
      throw new Refusal(
        `${phase.id} needs a change in exactly one worktree, and has ${commits.length}. It stays open.`,
      );
    }
    const why = trespass(run, commits[0], isFixture);
    if (why) throw new Refusal(`${phase.id} stays open, as ${why}`);
    run.base = commits[0];
    return "later candidates start from this work";
  },
};
