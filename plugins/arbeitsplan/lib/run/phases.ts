/** Opens a run, and takes it from phase to phase. A step that is refused or interrupted can simply be made again. */
import { appendFileSync } from "node:fs";
import { readDocument } from "#kit/formats/json_documents.ts";
import { validate, withKnownSpelling, z } from "#kit/formats/schema.ts";
import { createExclusive, exists, readText, replaceFile } from "#kit/fs/files.ts";
import type { Environment } from "#kit/fs/real_path.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { excerpt } from "#kit/util/quote.ts";
import type { Phase, Spec } from "../spec/spec.ts";
import { keep, measure, runCheck, trespass } from "./checks.ts";
import { git, inCheckout, prepareWorkFolder, removeWorkFolder, removeWorktrees, workFolderFor } from "./git.ts";
import { entries, entryOf } from "./ledger.ts";
import { RUNS, type RunScope, SCOPE_FILE, type WrittenScope } from "./scope.ts";
import { readerSeats, refereeSeats, writerSeats } from "./seats.ts";
import { asJson, type Candidate, folderOf, landable, type Run, saveRun, VERDICTS } from "./state.ts";

const DEFAULT_BREAKER = { acceptNumerator: 2, acceptDenominator: 3 };
const MAX_REASON_LENGTH = 1000;
const verdictsSchema = z.record(z.string(), z.looseObject({ verdict: z.enum([...VERDICTS]), reason: z.string() }));

/** The run cannot go on, and is to be ended. */
export class Halt extends Error {}

export const phaseOf = (run: Run): Phase | undefined => run.spec.phases[run.at];
export const builds = (phase: Phase | undefined): boolean => !!phase && phase.writes !== "none";
const passed = (run: Run): Candidate[] => run.candidates.filter(({ status }) => status === "passed");

/** Run files stay out of `git status`, while whatever else the user keeps beside them does not. */
export function hideRunFiles(root: string): void {
  const file = join(root, RUNS, ".gitignore");
  const lines = "/.gitignore\n/run_scope.json\n/run.lock\n";
  if (!createExclusive(file, lines) && !/^(?:\*|\/run\.lock)\r?$/m.test(readText(file)!)) {
    appendFileSync(file, `\n${lines}`);
  }
}

function publishScope(run: Run): void {
  const { runId, budget, writeScope, refereeOwned } = run.spec;
  const phase = phaseOf(run);
  const folders = run.seats.flatMap(({ folder }) => folder ?? []);
  const scope: WrittenScope = {
    version: 1,
    runId,
    phase: phase?.id ?? "(landing)",
    kind: phase?.kind,
    openedAt: run.openedAt,
    budget,
    writeScope,
    refereeOwned,
    candidates: builds(phase) ? folders.map((worktree) => ({ worktree })) : [],
    sharedTreeWritable: false,
    workFolder: run.workFolder,
    referees: run.seats[0]?.labels && { agentType: phase!.agentType!, packets: folders },
  };
  replaceFile(join(run.root, SCOPE_FILE), asJson(scope));
}

/** The markers are what takt's beats wait for. They follow from the state, so a crash cannot lose one. */
function publishMarkers({ root, spec, closed }: Run): void {
  for (const { phase, note } of closed) {
    createExclusive(join(root, ".takt/.gitignore"), "*\n");
    const { marker } = spec.phases.find(({ id }) => id === phase)!;
    createExclusive(join(root, ".takt", spec.runId, marker), asJson({ version: 1, runId: spec.runId, phase, note }));
  }
}

function pass(run: Run, note: string): void {
  run.closed.push({ phase: phaseOf(run)!.id, note });
  Object.assign(run, { at: run.at + 1, seats: [] });
}

/** Sets up the phase at hand, or the first after it that has anything to do. */
function begin(run: Run): void {
  const phase = phaseOf(run);
  if (!phase || phase.kind === "script") return;
  const waiting = passed(run).filter(({ verdict }) => !verdict || verdict === "cannot_judge");
  const judges = phase.kind === "fanout-blind" && run.candidates.length > 0;
  const idle = builds(phase) ? run.tripped : judges && waiting.length === 0 && "no candidate awaits a verdict";
  if (idle) return pass(run, `skipped: ${idle}`), begin(run);
  if (builds(phase)) {
    const best = [...landable(run), ...passed(run).filter(({ verdict }) => !verdict)];
    const continued = best.find((each) => phase.base ? each.phase === phase.base : phase.kind === "single-writer");
    run.from = continued?.commit ?? run.base;
    run.seats = writerSeats(run, phase);
  } else run.seats = judges ? refereeSeats(run, phase, waiting) : readerSeats(run, phase);
}

export function openRun(root: string, spec: Spec, env: Environment): Run {
  if (spec.backend.kind === "matrix") {
    throw new Refusal("this spec is for the ablation matrix, which has its own script");
  }
  const folder = folderOf({ root, spec });
  if (["run.json", "budget"].some((name) => exists(join(folder, name)))) {
    throw new Refusal(`${spec.runId} has been run already. Give the spec a new runId.`);
  }
  const start = git(root, ["rev-list", "-n", "1", "--ignore-missing", "HEAD"]);
  if (!start) throw new Refusal("the repository has no commit for the candidates to start from");
  const run: Run = {
    version: 1,
    spec,
    root,
    prefix: git(root, ["rev-parse", "--show-prefix"]),
    workFolder: workFolderFor(git(root, ["rev-parse", "--show-toplevel"]), spec.runId, env),
    openedAt: new Date().toISOString(),
    start,
    base: start,
    from: start,
    at: 0,
    seats: [],
    candidates: [],
    closed: [],
  };
  createExclusive(join(folder, ".gitignore"), "*\n");
  try {
    prepareWorkFolder(run);
    begin(run);
  } catch (error) {
    removeWorkFolder(root, run.workFolder);
    throw error;
  }
  saveRun(run);
  publishScope(run);
  return run;
}

/** The rate is this batch's alone, and leaves out what could not be measured. */
function applyBreaker(run: Run, phase: Phase, good: number, measured: number): string {
  const { acceptNumerator, acceptDenominator } = phase.breaker ?? DEFAULT_BREAKER;
  const rate = `${good} of ${measured} measured candidates got through ${phase.id}`;
  if (good * acceptDenominator >= measured * acceptNumerator) return rate;
  run.tripped = `the breaker tripped: ${rate}, and ${acceptNumerator} in ${acceptDenominator} must`;
  if (phase.breaker || (passed(run).every(({ verdict }) => verdict && verdict !== "accepted"))) {
    throw new Halt(run.tripped);
  }
  return run.tripped;
}

async function closeBatch(run: Run, phase: Phase, env: Environment): Promise<string> {
  const batch: Candidate[] = [];
  for (const seat of run.seats) batch.push(await measure(run, seat, env));
  const measured = batch.filter(({ status }) => status !== "unmeasured");
  if (measured.length === 0 && landable(run).length === 0) {
    const whys = batch.map(({ id, why }) => `\n  ${id}: ${why}`).join("");
    throw new Refusal(`no candidate could be measured, so ${phase.id} stays open:${whys}`);
  }
  run.candidates.push(...batch);
  return applyBreaker(run, phase, measured.filter(({ status }) => status === "passed").length, measured.length);
}

/** Fixtures and groundwork are not solutions: later candidates start from them, and they land with the winner. */
function closeGroundwork(run: Run, phase: Phase): string {
  const commits = run.seats.map((seat) => keep(run, seat).commit).filter((commit) => commit !== run.from);
  if (commits.length !== 1) {
    throw new Refusal(`${phase.id} needs a change in exactly one worktree, and has ${commits.length}. It stays open.`);
  }
  const why = trespass(run, commits[0], phase.kind === "referee-fixture");
  if (why) throw new Refusal(`${phase.id} stays open, as ${why}`);
  run.base = commits[0];
  return "later candidates start from this work";
}

function closeReview(run: Run, phase: Phase): string {
  const faults: string[] = [];
  const votes = run.seats.flatMap(({ id, folder, labels = {} }) => {
    try {
      const written = validate(
        verdictsSchema,
        withKnownSpelling(verdictsSchema, readDocument(join(folder!, "verdict.json"))),
      );
      return Object.entries(labels).flatMap(([label, about]) => {
        if (!written[label]) faults.push(`${id}: no verdict on ${label}`);
        return written[label] ? [{ ...written[label], about }] : [];
      });
    } catch (error) {
      faults.push(`${id}: ${messageOf(error)}`);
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
    candidate.verdict = VERDICTS.find((word) => own.filter(({ verdict }) => verdict === word).length * 2 > seats) ??
      "cannot_judge";
    candidate.reasons = own.map(({ reason }) => excerpt(reason, MAX_REASON_LENGTH));
  }
  const measured = batch.filter(({ verdict }) => verdict !== "cannot_judge");
  const accepted = measured.filter(({ verdict }) => verdict === "accepted");
  // Picking one of several is a referee's job, so only a breaker that the spec asks for applies here.
  const note = phase.breaker
    ? applyBreaker(run, phase, accepted.length, measured.length)
    : `${accepted.length} of ${measured.length} judged candidates accepted`;
  return [note, ...faults].join("; ");
}

async function closeScript(run: Run, phase: Phase, env: Environment): Promise<string> {
  const { command, expectExit = 0 } = phase.script!;
  const commit = (landable(run)[0] ?? passed(run).at(-1))?.commit ?? run.base;
  const { result, detail } = await inCheckout(
    run,
    commit,
    (cwd) => runCheck(run, command, cwd, env, [expectExit].flat()),
  );
  if (result === "unmeasured") throw new Refusal(`${phase.id} could not be measured, and stays open: ${detail}`);
  if (result === "failed") throw new Halt(`${phase.id} ended otherwise than expected: ${detail}`);
  return "it ended as expected";
}

function close(run: Run, phase: Phase, scope: RunScope, env: Environment): string | Promise<string> {
  if (phase.kind === "script") return closeScript(run, phase, env);
  if (run.seats[0]?.labels) return closeReview(run, phase);
  const prepares = phase.writes === "shared" && run.candidates.length === 0 &&
    run.spec.phases.slice(run.at + 1).some(builds);
  if (phase.kind === "referee-fixture" || prepares) return closeGroundwork(run, phase);
  if (builds(phase)) return closeBatch(run, phase, env);
  const started = entries(scope, "agents").filter((agent) => agent.phase === phase.id && !agent.overBudget).length;
  if (started === 0 && env.ARBEITSPLAN_DISABLE_GUARD !== "1") {
    throw new Refusal(`the guard saw no agent start in ${phase.id}, so it stays open`);
  }
  return `${started} of ${run.seats.length} agents ran`;
}

export function unfinishedAgents(scope: RunScope): string[] {
  return entries(scope, "agents").filter(({ phase, by }) => phase === scope.phase && !entryOf(scope, "stopped", by))
    .map(({ target, by }) => `${target} (${by})`);
}

export async function advance(run: Run, scope: RunScope, env: Environment): Promise<void> {
  const phase = phaseOf(run);
  // A scope that lags behind shows that the last step was cut short after it had saved its result.
  if (phase && scope.phase === phase.id) {
    const { seats } = run;
    prepareWorkFolder(run);
    pass(run, await close(run, phase, scope, env));
    begin(run);
    saveRun(run);
    for (const { id } of seats) removeWorktrees(run.root, join(run.workFolder, id));
  }
  publishMarkers(run);
  publishScope(run);
  if (!phaseOf(run) && run.candidates.length > 0 && landable(run).length === 0) {
    throw new Halt("no candidate was accepted");
  }
}
