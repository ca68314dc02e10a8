/** Opens a run, or reopens one that has halted. Nothing is saved until its first step is set up. */
import { appendFileSync } from "node:fs";
import process from "node:process";
import { readDocument } from "#kit/formats/json_documents.ts";
import { createExclusive, exists, readText, removeFile } from "#kit/fs/files.ts";
import { type Environment, realPath } from "#kit/fs/real_path.ts";
import { git as tryGit } from "#kit/git/process.ts";
import { foldersAround, projectAt } from "#kit/project/project.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { builds, judges, withLastReview } from "../spec/fit.ts";
import type { Spec } from "../spec/spec.ts";
import { testsToCarry, withCarried } from "./carry.ts";
import { measureKept } from "./checks.ts";
import { git, prepareWorkFolder, removeWorkFolder, replayed, treeOf, workFolderFor } from "./git.ts";
import { type Means, unspent } from "./patterns/behaviour.ts";
import { begin, pass, publish } from "./phases.ts";
import { type Probe, probe } from "./probe.ts";
import { lostRoundsOf } from "./rounds.ts";
import { RUNS, SCOPE_FILE } from "./scope.ts";
import { type Candidate, folderOf, Halt, isAlive, isUnjudged, loadRun, phaseOf, type Run, saveRun } from "./state.ts";

export interface Opening {
  probes: boolean;
  /** A warning of the probe refuses the run. */
  isStrict: boolean;
  /** The phase at which a halted run starts again. */
  from?: string;
}

type Result = Pick<Run, "candidates"> & { outcome?: string; why?: string; phases: Run["closed"] };

/** The folder that holds, or is to hold, the runs. Undefined outside git. */
export function rootAround(cwd: string): string | undefined {
  const project = projectAt(realPath(cwd));
  if (!project.repository) return undefined;
  const holder = (path: string): string | undefined => foldersAround(project).find((each) => exists(join(each, path)));
  const own = holder(RUNS);
  return holder(SCOPE_FILE) ?? (own?.startsWith(project.repository.top) ? own : project.repository.top);
}

/** Run files stay out of `git status`, while whatever else the user keeps beside them does not. */
export function hideRunFiles(root: string): void {
  const file = join(root, RUNS, ".gitignore");
  const lines = "/.gitignore\n/run_scope.json\n/run.lock\n";
  if (!createExclusive(file, lines) && !/^(?:\*|\/run\.lock)\r?$/m.test(readText(file)!)) {
    appendFileSync(file, `\n${lines}`);
  }
}

/** A run at HEAD, with the uncommitted tests that it carries. Its work folder is removed if `work` throws. */
async function withNewRun<T>(
  root: string,
  spec: Spec,
  name: string,
  env: Environment,
  work: (run: Run) => Promise<T>,
): Promise<T> {
  const start = git(root, ["rev-list", "-n", "1", "--ignore-missing", "HEAD"]);
  if (!start) throw new Refusal("the repository has no commit for the candidates to start from");
  const run: Run = {
    version: 2,
    spec: withLastReview(spec),
    root,
    prefix: git(root, ["rev-parse", "--show-prefix"]),
    workFolder: workFolderFor(git(root, ["rev-parse", "--show-toplevel"]), name, env),
    openedAt: new Date().toISOString(),
    start,
    base: start,
    from: start,
    at: 0,
    step: 0,
    seats: [],
    candidates: [],
    closed: [],
  };
  try {
    prepareWorkFolder(run);
    run.carried = testsToCarry(run);
    run.from = run.base = withCarried(run, start);
    return await work(run);
  } catch (error) {
    removeWorkFolder(root, run.workFolder);
    throw error instanceof Halt ? new Refusal(`${spec.runId} is not opened: ${error.message}`) : error;
  }
}

/** The probe alone, which leaves nothing behind. */
export function probeSpec(root: string, spec: Spec, env: Environment): Promise<Probe & { carried: string[] }> {
  return withNewRun(root, spec, `${spec.runId}-probe-${process.pid}`, env, async (run) => {
    const probed = await probe(run, env);
    removeWorkFolder(root, run.workFolder);
    return { ...probed, carried: run.carried! };
  });
}

/** An earlier snapshot on today's HEAD and tests; or why it cannot be had. */
function broughtForward(run: Run, old: Run, commit: string): string | { why: string } {
  if (tryGit(run.root, ["cat-file", "-e", commit]) === undefined) return { why: "git has pruned its snapshot" };
  const moved = replayed(
    { ...run, start: old.start },
    commit,
    run.start,
    old.carried?.map((file) => old.prefix + file),
  );
  return typeof moved === "string"
    ? withCarried(run, moved)
    : { why: `commits have since changed ${moved.join(", ")}` };
}

/** The checks may have been mended, so what no referee has turned down is measured again. That costs no dispatch. */
function measuredAgain(run: Run, old: Run, candidate: Candidate, env: Environment): Candidate | Promise<Candidate> {
  if (candidate.patchBytes === 0 || (candidate.status === "passed" && !isAlive(candidate))) return candidate;
  const commit = broughtForward(run, old, candidate.commit);
  if (typeof commit !== "string") return { ...candidate, status: "unmeasured", ...commit };
  const isEmpty = treeOf(run, commit) === treeOf(run, run.base);
  return measureKept(run, { ...candidate, commit: isEmpty ? run.base : commit }, env);
}

/** Where the run goes on: with the candidates that are left, or else with a new batch. */
function resumeAt({ spec: { phases }, candidates, closed }: Run): number {
  const indexOf = ({ phase }: Candidate): number => phases.findIndex(({ id }) => id === phase);
  const alive = candidates.filter(isAlive);
  const last = Math.max(...candidates.map(indexOf));
  if (!alive.length) return candidates.length ? last : closed.length;
  const reviews = alive.filter(isUnjudged).map((each) =>
    phases.findIndex((phase, at) => at > indexOf(each) && judges(phase))
  );
  return Math.min(Math.max(closed.length, last + 1), ...reviews.filter((at) => at >= 0));
}

async function takeOver(run: Run, old: Run, result: Result, env: Environment, from?: string): Promise<void> {
  const { phases, runId } = run.spec;
  const begun = old.spec.phases.slice(0, result.phases.length + 1);
  const lost = begun.find(({ id }, at) => phases[at]?.id !== id && (at < result.phases.length || builds(begun[at])));
  if (lost) {
    throw new Refusal(
      `${runId} has run the phase ${lost.id}, which the spec no longer has in that place. Give it a new runId.`,
    );
  }
  const base = broughtForward(run, old, old.base);
  if (typeof base !== "string") {
    throw new Refusal(`the groundwork of ${runId} is gone, as ${base.why}. Give the spec a new runId.`);
  }
  const seated = old.seated ?? Object.fromEntries(begun.map(({ id, fanOut = 1 }) => [id, fanOut]));
  const halts = [...old.halts ?? [], result.why ?? ""];
  const { round, findings, waived } = old;
  Object.assign(run, {
    base,
    from: base,
    seated,
    halts,
    round,
    findings,
    waived,
    closed: result.phases,
    step: (old.step ?? 0) + 1,
  });
  for (const candidate of result.candidates) run.candidates.push(await measuredAgain(run, old, candidate, env));
  const reached = phases.slice(0, run.closed.length + 1).map(({ id }) => id);
  if (from && !reached.includes(from)) throw new Refusal(`--from: ${unknownName("phase", from, reached)}`);
  const at = from ? reached.indexOf(from) : resumeAt(run);
  run.closed = run.closed.slice(0, at);
  run.at = run.closed.length;
  if (run.at < at) pass(run, "it had halted, and the run was reopened with the candidates that pass");
}

export function openRun(
  root: string,
  spec: Spec,
  means: Means,
  { probes, isStrict, from }: Opening,
): Promise<[Run, Probe]> {
  const folder = folderOf({ root, spec });
  const resultFile = join(folder, "run.json");
  const result = exists(resultFile) ? readDocument(resultFile) as Result : undefined;
  const old = result?.outcome === "halted" ? loadRun(root, spec.runId) : undefined;
  if (!old && (result || exists(join(folder, "budget")))) {
    throw new Refusal(`${spec.runId} has been run already. Give the spec a new runId.`);
  }
  if (from && !old) throw new Refusal(`--from is for a run that has halted, and ${spec.runId} has not`);
  createExclusive(join(folder, ".gitignore"), "*\n");
  return withNewRun(root, spec, spec.runId, means.env, async (run) => {
    run.earlierRounds = spec.supersedes ? lostRoundsOf(root, spec.supersedes) : [];
    if (old) await takeOver(run, old, result!, means.env, from);
    const probed = probes ? await probe(run, means.env) : { checks: [], warnings: [] };
    if (!run.earlierRounds) {
      probed.warnings.push(`supersedes: ${spec.supersedes} has no result here, so its rounds are not counted`);
    }
    if (isStrict && probed.warnings.length) throw new Halt(probed.warnings.join("\n  "));
    await begin(run, means);
    if (run.seats.length > unspent(run)) {
      throw new Halt(
        `${phaseOf(run)!.id} needs ${run.seats.length} dispatches, and ${
          unspent(run)
        } are left. Raise budget.totalDispatches.`,
      );
    }
    run.openedAt = new Date().toISOString();
    for (const { marker } of old?.spec.phases.slice(run.at) ?? []) removeFile(join(root, ".takt", spec.runId, marker));
    saveRun(run);
    publish(run);
    removeFile(resultFile);
    return [run, probed];
  });
}
