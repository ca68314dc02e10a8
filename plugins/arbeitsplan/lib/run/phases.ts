/** Takes a run from step to step. A step that is refused or interrupted can simply be made again. */
import { createExclusive, replaceFile } from "#kit/fs/files.ts";
import { join } from "#kit/util/path.ts";
import { builds } from "../spec/fit.ts";
import { delegatesOf } from "./delegates.ts";
import { prepareWorkFolder, removeWorktrees } from "./git.ts";
import { entries, entryOf, record } from "./ledger.ts";
import { ledgerOf, type Means, type Turn } from "./patterns/behaviour.ts";
import { behaviourOf, idleReason } from "./patterns/index.ts";
import { type RunScope, SCOPE_FILE, type WrittenScope } from "./scope.ts";
import { asJson, folderOf, Halt, landable, ownedIn, phaseOf, type Run, saveRun } from "./state.ts";

function publishScope(run: Run): void {
  const { runId, budget, writeScope } = run.spec;
  const phase = phaseOf(run);
  const folders = run.seats.flatMap(({ folder }) => folder ?? []);
  const [seat] = run.seats;
  const scope: WrittenScope = {
    version: 1,
    runId,
    phase: phase?.id ?? "(landing)",
    step: run.step,
    kind: phase?.kind,
    openedAt: run.openedAt,
    budget,
    writeScope,
    refereeOwned: ownedIn(run, phase),
    candidates: builds(phase) ? folders.map((worktree) => ({ worktree })) : [],
    sharedTreeWritable: false,
    workFolder: run.workFolder,
    referees: builds(phase) || !folders.length ? undefined : {
      agentType: seat.agentType ?? phase!.agentType!,
      packets: folders,
      answerFile: seat.answerFile,
      relayed: !seat.labels && !seat.agentType,
    },
    heldSkills: delegatesOf(run, ledgerOf(run)).filter(({ status }) => status === "waiting")
      .map(({ skill, beat }) => ({ skill, until: beat! })),
  };
  replaceFile(join(run.root, SCOPE_FILE), asJson(scope));
}

/** All that others read of a run follows from its state, so a crash cannot lose any of it. takt's beats wait for the markers. */
export function publish(run: Run): void {
  const { root, spec, closed, findings } = run;
  for (const { phase, note } of closed) {
    createExclusive(join(root, ".takt/.gitignore"), "*\n");
    const { marker } = spec.phases.find(({ id }) => id === phase)!;
    createExclusive(join(root, ".takt", spec.runId, marker), asJson({ version: 1, runId: spec.runId, phase, note }));
  }
  if (findings) replaceFile(join(folderOf(run), "findings.json"), asJson({ version: 1, findings }));
  publishScope(run);
}

export function pass(run: Run, note: string): void {
  run.closed.push({ phase: phaseOf(run)!.id, note });
  Object.assign(run, { at: run.at + 1, seats: [] });
}

async function take(run: Run, turn: Turn, means: Means): Promise<void> {
  if (typeof turn !== "string") return void (run.seats = turn);
  pass(run, turn);
  await begin(run, means);
}

/** Sets up the phase at hand, or the first after it that has anything to do. */
export async function begin(run: Run, means: Means): Promise<void> {
  const phase = phaseOf(run);
  if (!phase) return;
  const idle = idleReason(run, phase);
  await take(run, idle ? `skipped: ${idle}` : await behaviourOf(run, phase).open(run, phase, means), means);
}

const atWork = (scope: RunScope): ReturnType<typeof entries> =>
  entries(scope, "agents").filter(({ phase, by }) => phase === scope.phase && !entryOf(scope, "stopped", by));

export const unfinishedAgents = (scope: RunScope): string[] =>
  atWork(scope).map(({ target, by }) => `${target} (${by})`);

/** Agents that were not waited for must not hold up a later step of the same phase. */
export const giveUpAgents = (scope: RunScope): void =>
  atWork(scope).forEach(({ by }) => record(scope, "stopped", by, { by }));

export async function advance(run: Run, scope: RunScope, means: Means): Promise<void> {
  const phase = phaseOf(run);
  // A scope that lags behind shows that the last step was cut short after it had saved its result.
  if (phase && scope.phase === phase.id && scope.step === run.step) {
    const { seats } = run;
    prepareWorkFolder(run);
    await take(run, await behaviourOf(run, phase).close(run, phase, means), means);
    run.step = (run.step ?? 0) + 1;
    saveRun(run);
    giveUpAgents(scope);
    for (const { id } of seats) removeWorktrees(run.root, join(run.workFolder, id));
  }
  publish(run);
  if (!phaseOf(run) && run.candidates.length > 0 && landable(run).length === 0) {
    throw new Halt("no candidate was accepted");
  }
}
