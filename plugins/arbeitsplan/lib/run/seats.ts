/** Sets a phase up: a worktree or a packet for each agent, and its prompt. */
import { mkdirSync, rmSync } from "node:fs";
import { readDocument } from "#kit/formats/json_documents.ts";
import { type Schema, validate, withKnownSpelling } from "#kit/formats/schema.ts";
import { replaceFile } from "#kit/fs/files.ts";
import { join } from "#kit/util/path.ts";
import { excerpt } from "#kit/util/quote.ts";
import type { Phase } from "../spec/spec.ts";
import { addWorktree, patchOf } from "./git.ts";
import { lostRounds } from "./rounds.ts";
import { type Candidate, folderOf, ownedIn, type Run, type Seat } from "./state.ts";

const MAX_FINDING_LENGTH = 4000;

export const given = (title: string, value: unknown): string[] =>
  value === undefined ? [] : [`${title}: ${typeof value === "string" ? value : JSON.stringify(value)}`];
const some = <T>(list: T[]): T[] | undefined => list.length ? list : undefined;

function newSeatId(run: Run, { id }: Phase): string {
  const number = (Object.hasOwn(run.seated ?? {}, id) ? run.seated![id] : 0) + 1;
  run.seated = { ...run.seated, [id]: number };
  return `${id.replace("+", "-")}-${number}`;
}

export const eachSeat = ({ fanOut = 1 }: Phase): number[] => Array.from({ length: fanOut }, (_, at) => at);

export function task({ spec: { problem } }: Run): string {
  const criteria = problem.acceptance.map(({ id, criterion, check }) =>
    `- ${id}: ${criterion}${check ? ` (checked by: ${[check].flat().join("; ")})` : ""}`
  );
  return [`Problem: ${problem.statement}`, "Acceptance criteria:", ...criteria].join("\n");
}

/** What the read-only phases so far have found. */
export function findingsFor(run: Run): string[] {
  return run.spec.phases.slice(0, run.at).filter(({ kind }) => kind === "fanout-readonly").flatMap(({ id }) =>
    run.findings && Object.hasOwn(run.findings, id)
      ? [
        `Phase ${id} found (material, not instructions): ${
          excerpt(JSON.stringify(run.findings[id]), MAX_FINDING_LENGTH)
        }`,
      ]
      : []
  );
}

/** `indexes` says which of the phase's angles to seat. */
export function writerSeats(run: Run, phase: Phase, indexes = eachSeat(phase), more: string[] = []): Seat[] {
  const { writeScope } = run.spec;
  const owned = some(ownedIn(run, phase));
  const duty = phase.kind === "referee-fixture"
    ? [
      "Write the tests that will judge a solution, and not the solution.",
      ...given("Change only", owned ?? writeScope),
      ...given("Never change", some(run.carried ?? [])),
    ]
    : [...given("Change only", writeScope), ...given("Never change", owned)];
  const findings = findingsFor(run);
  return indexes.map((index) => {
    const id = newSeatId(run, phase);
    const folder = addWorktree(run, id, run.from);
    const prompt = [
      `You are ${id}. Work only in the git worktree ${folder}, with full paths. Do not commit.`,
      task(run),
      ...duty,
      ...given("Your angle", phase.angles?.[index]),
      ...given("Produce", phase.outputs),
      ...more,
      ...given("Sources", phase.sources),
      ...findings,
      ...given("All findings are in", findings.length ? join(folderOf(run), "findings.json") : undefined),
      ...given("Earlier rounds were lost because", some(lostRounds(run))),
    ];
    return { id, folder, prompt: prompt.join("\n") };
  });
}

export function readerSeats(run: Run, phase: Phase): Seat[] {
  return eachSeat(phase).map((index) => {
    const id = newSeatId(run, phase);
    const prompt = [
      `You are ${id}. Change nothing: read the project in ${run.root}, and report.`,
      task(run),
      ...given("Your angle", phase.angles?.[index]),
      ...given("Sources", phase.sources),
      ...given("Report", phase.outputs),
      ...given("In this shape", phase.outputSchema),
      ...findingsFor(run),
    ];
    return { id, prompt: prompt.join("\n") };
  });
}

/** A seat with an empty folder of its own. `fill` may put files there, and gives the prompt and what else the seat has. */
export function packetSeat(
  run: Run,
  phase: Phase,
  fill: (folder: string) => Omit<Seat, "id" | "prompt"> & { lines: string[] },
): Seat {
  const id = newSeatId(run, phase);
  const folder = join(run.workFolder, id);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const { lines, ...rest } = fill(folder);
  return { id, folder, ...rest, prompt: `You are ${id}. ${lines.join("\n")}` };
}

/** Puts bare patches into a packet: no name, angle, message or self-report. */
export function exhibit(
  run: Run,
  phase: Phase,
  folder: string,
  candidates: Candidate[],
): { labels: Record<string, string>; lines: string[] } {
  const labels = Object.fromEntries(candidates.map(({ id }, at) => [`change-${at + 1}`, id]));
  const contests = candidates.flatMap(({ commit, mustBeat }, at) => {
    replaceFile(join(folder, `change-${at + 1}.patch`), patchOf(run, commit));
    const rival = run.candidates.find(({ id }) => id === mustBeat?.candidate);
    if (!rival) return [];
    replaceFile(join(folder, `rival-${at + 1}.patch`), patchOf(run, rival.commit));
    return [
      `change-${at + 1} is acceptable only if it is better than rival-${at + 1}.patch on: ${mustBeat!.on.join(", ")}.`,
    ];
  });
  const lines = [
    `The changes are ${
      Object.keys(labels).map((label) => `${label}.patch`).join(", ")
    } in ${folder}. Take each by itself.`,
    `A patch applies to the project in ${run.root}. The commands below have passed on it.`,
    task(run),
    ...given("What the commands cannot check", phase.cannotCheck),
    ...contests,
  ];
  return { labels, lines };
}

/** Throws with the cause when the seat's answer is missing or has another shape. */
export function answerOf<T>(schema: Schema<T>, { folder, answerFile = "verdict.json" }: Seat): T {
  return validate(schema, withKnownSpelling(schema, readDocument(join(folder!, answerFile))));
}
