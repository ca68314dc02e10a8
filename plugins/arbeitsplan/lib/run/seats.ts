/** Sets a phase up: a worktree or a review packet for each agent, and its prompt. */
import { replaceFile } from "#kit/fs/files.ts";
import { join } from "#kit/util/path.ts";
import type { Phase } from "../spec/spec.ts";
import { addWorktree, patchOf } from "./git.ts";
import { type Candidate, type Run, type Seat, VERDICTS } from "./state.ts";

const VOTES = ["tribunal", "self-consistency-vote"];

const given = (title: string, value: unknown): string[] =>
  value === undefined ? [] : [`${title}: ${typeof value === "string" ? value : JSON.stringify(value)}`];
const idsOf = ({ id, fanOut = 1 }: Phase): string[] => Array.from({ length: fanOut }, (_, at) => `${id}-${at + 1}`);

function task({ spec: { problem } }: Run): string {
  const criteria = problem.acceptance.map(({ id, criterion, check }) =>
    `- ${id}: ${criterion}${check ? ` (checked by: ${[check].flat().join("; ")})` : ""}`
  );
  return [`Problem: ${problem.statement}`, "Acceptance criteria:", ...criteria].join("\n");
}

export function writerSeats(run: Run, phase: Phase): Seat[] {
  const { writeScope, refereeOwned = [] } = run.spec;
  const duty = phase.kind === "referee-fixture"
    ? [
      "Write the tests that will judge a solution, and not the solution.",
      ...given("Change only", refereeOwned.length ? refereeOwned : writeScope),
    ]
    : [...given("Change only", writeScope), ...given("Never change", refereeOwned.length ? refereeOwned : undefined)];
  return idsOf(phase).map((id, index) => {
    const folder = addWorktree(run, id, run.from);
    const prompt = [
      `You are ${id}. Work only in the git worktree ${folder}, with full paths. Do not commit.`,
      task(run),
      ...duty,
      ...given("Your angle", phase.angles?.[index]),
      ...phase.borrowGate
        ? given("The other candidates' patches are in", `${run.root}/analysis/arbeitsplan/${run.spec.runId}/candidates`)
        : [],
      ...given("Borrow from them only what beats the worktree's code on", phase.borrowGate?.mustBeatWinnerOn),
      ...given("Sources", phase.sources),
    ];
    return { id, folder, prompt: prompt.join("\n") };
  });
}

export function readerSeats(run: Run, phase: Phase): Seat[] {
  return idsOf(phase).map((id, index) => ({
    id,
    prompt: [
      `You are ${id}. Change nothing: read the project in ${run.root}, and report.`,
      task(run),
      ...given("Your angle", phase.angles?.[index]),
      ...given("Sources", phase.sources),
      ...given("Report", phase.outputs),
      ...given("In this shape", phase.outputSchema),
    ].join("\n"),
  }));
}

/** A packet holds bare patches, in the order of their hashes: no name, angle, message or self-report. */
export function refereeSeats(run: Run, phase: Phase, waiting: Candidate[]): Seat[] {
  const shuffled = [...waiting].sort((a, b) => a.commit.localeCompare(b.commit));
  const votes = VOTES.includes(phase.pattern);
  const ids = idsOf(phase).slice(0, votes ? undefined : shuffled.length);
  return ids.map((id, index) => {
    const folder = join(run.workFolder, id);
    const own = shuffled.filter((_, at) => votes || at % ids.length === index);
    const labels = own.map((candidate, at): [string, string] => {
      replaceFile(join(folder, `change-${at + 1}.patch`), patchOf(run, candidate.commit));
      return [`change-${at + 1}`, candidate.id];
    });
    const shape = Object.fromEntries(labels.map(([label]) => [label, { verdict: "...", reason: "..." }]));
    const prompt = [
      `You are ${id}. Judge ${labels.map(([label]) => `${label}.patch`).join(", ")} in ${folder}, each by itself.`,
      `A patch applies to the project in ${run.root}. The commands below have passed on it.`,
      task(run),
      ...given("What the commands cannot check", phase.cannotCheck),
      `Write ${join(folder, "verdict.json")} as ${JSON.stringify(shape)}`,
      `A verdict is one of: ${VERDICTS.join(", ")}.`,
    ];
    return { id, folder, labels: Object.fromEntries(labels), prompt: prompt.join("\n") };
  });
}
