/** Tests the tool's word: applies mutants to fresh copies, and runs the plain tests. */
import process from "node:process";
import type { RunResult } from "#kit/process/run_with_timeout.ts";
import { sha256 } from "#kit/util/hash.ts";
import type { Workspace } from "./adapter.ts";
import { makeCopy, removeCopy } from "./copies.ts";
import { isCaught, type Marker, type Mutant, type Rechecks, type Status } from "./formats.ts";
import { inParallel, type Run } from "./runs.ts";
import { flawOf, patience, trial } from "./trial.ts";

/** The default sample may take this share of the tool's own time, or of a minute. */
const SAMPLE_SHARE = 0.05;
const MAX_SAMPLED_KILLS = 10;
const SURVIVORS_PER_KILL = 4;
const FIRST_TRY_MS = 30_000;
const PROGRESS_MS = 5000;

export interface Effort {
  /** How many ordinary survivors; undefined for as many as the share allows. */
  survivors?: number;
  workers: number;
  timeBoxSeconds: number;
}

/** Seeded by the commit, so that every machine draws the same. */
function sampleOf(mutants: Mutant[], seed: string, survivors = Infinity): Mutant[] {
  const drawn = (status: Status): Mutant[] =>
    mutants.filter((mutant) => mutant.status === status && !mutant.suspect)
      .map((mutant) => ({ mutant, lot: sha256(seed + mutant.id) })).sort((a, b) => a.lot < b.lot ? -1 : 1)
      .map(({ mutant }) => mutant);
  const kills = drawn("killed").slice(0, Math.min(Math.ceil(survivors / SURVIVORS_PER_KILL), MAX_SAMPLED_KILLS));
  const sample = drawn("survived").slice(0, survivors);
  kills.forEach((kill, index) => sample.splice(1 + index * (SURVIVORS_PER_KILL + 1), 0, kill));
  return sample;
}

/** Corrects `mutants` in place. `from` is the measured copy, whose tests are used. */
export async function recheck(
  run: Run,
  { marker, from, toolMs }: { marker: Marker; from: string; toolMs: number },
  mutants: Mutant[],
  effort: Effort,
): Promise<{ rechecks: Rechecks; problems: string[] }> {
  const { shard } = marker;
  const started = Date.now();
  const deadline = started + effort.timeBoxSeconds * 1000;
  const isSampling = effort.survivors === undefined;
  let sampleEnd = isSampling ? started + SAMPLE_SHARE * Math.max(toolMs, 60_000) : deadline;
  const rechecks: Rechecks = { suspects: 0, survivors: 0, kills: 0, overturned: 0 };
  const problems = new Set<string>();
  const sites: Workspace[] = [];
  const cleanRuns = new Map<string, Promise<RunResult>>();
  const left = (end = deadline): number => Math.max(Math.min(end, deadline) - Date.now(), 1);
  let quickest = Infinity;
  let hasPassed = false;

  /** Undefined when time ran out. */
  async function verdictOn(workspace: Workspace, mutant: Mutant, end: number): Promise<[Status, string?] | undefined> {
    const flaw = flawOf(workspace, mutant);
    if (flaw) return mutant.suspect ? ["suspicious", flaw] : undefined;
    const tests = mutant.coveredBy ?? shard.tests;
    let first = await trial(workspace, tests, mutant, Math.min(left(end), FIRST_TRY_MS));
    quickest = Math.min(quickest, first.ms);
    if (first.timedOut && Date.now() >= end) return undefined;
    hasPassed ||= first.exit === 0;
    // A failure confirms a kill only once the command is known to be able to pass.
    if (first.exit && hasPassed && isCaught(mutant.status) && !mutant.suspect) return [mutant.status];
    if (first.exit !== 0) {
      if (!cleanRuns.has(`${tests}`)) cleanRuns.set(`${tests}`, trial(workspace, tests, undefined, left()));
      const clean = await cleanRuns.get(`${tests}`)!;
      if (clean.timedOut) return undefined;
      if (clean.exit !== 0) {
        problems.add("the plain test command fails without any mutant, so the tool's word could not be checked");
        return mutant.suspect ? ["suspicious", "its tests fail unmutated"] : undefined;
      }
      hasPassed = true;
      const limit = patience(clean.ms);
      if (first.timedOut && limit > first.ms) first = await trial(workspace, tests, mutant, Math.min(limit, left()));
      if (first.timedOut) return Date.now() < deadline ? ["timeout", "the plain tests hang with it"] : undefined;
    }
    if (first.exit === 0) return ["survived", "the plain tests pass with it"];
    // Against a tool that saw these tests pass, one failure may be chance.
    const again = mutant.suspect || isCaught(mutant.status) ? first : await trial(workspace, tests, mutant, left());
    if (again.timedOut) return undefined;
    return again.exit === 0 ? ["survived", "its tests are flaky"] : ["killed", "the plain tests fail with it"];
  }

  const suspects = mutants.filter(({ suspect }) => suspect);
  const queue = [...suspects, ...sampleOf(mutants, shard.commit, effort.survivors)];
  // A timeout on a busy machine may be no hang at all.
  if (effort.survivors === Infinity) {
    queue.push(...mutants.filter((each) => each.status === "timeout" && !each.suspect));
  }
  let told = started;
  try {
    await inParallel(queue, isSampling && suspects.length < 2 ? 1 : effort.workers, async (mutant, lane) => {
      const end = mutant.suspect ? deadline : Math.min(sampleEnd, deadline);
      if (Date.now() + (quickest === Infinity || mutant.suspect ? 0 : quickest) >= end) return;
      const name = `recheck-${marker.kind}-${sha256(shard.name).slice(0, 8)}-${lane}.${process.pid}`;
      sites[lane] ??= await makeCopy(run, { ...marker, kind: "proof", name }, {
        from,
        files: Object.keys(marker.overlay),
      });
      const began = Date.now();
      const [status, reason] = await verdictOn(sites[lane], mutant, end) ?? [];
      if (!status) return;
      rechecks[mutant.suspect ? "suspects" : mutant.status === "survived" ? "survivors" : "kills"]++;
      mutant.rechecked = true;
      if (status !== mutant.status) {
        if (isCaught(status) !== isCaught(mutant.status)) rechecks.overturned++;
        // While the sample keeps finding the tool wrong, it goes on.
        if (!mutant.suspect) sampleEnd = Math.max(sampleEnd, Date.now()) + Date.now() - began;
        Object.assign(mutant, { toolStatus: mutant.status, status, reason });
      }
      if (Date.now() - told < PROGRESS_MS) return;
      told = Date.now();
      run.say(`${shard.name}: ${rechecks.suspects + rechecks.survivors + rechecks.kills} mutants re-checked`);
    });
  } finally {
    sites.forEach(({ copy }) => removeCopy(copy));
  }
  const unsettled = suspects.filter(({ rechecked }) => !rechecked);
  for (const mutant of unsettled) Object.assign(mutant, { toolStatus: mutant.status, status: "suspicious" });
  if (unsettled.length) problems.add(`the time box ended before ${unsettled.length} doubtful mutants were re-checked`);
  return { rechecks, problems: [...problems] };
}
