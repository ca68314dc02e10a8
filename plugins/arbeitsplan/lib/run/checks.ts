/** Measures a candidate: what it touched, and the acceptance checks on a fresh checkout of its snapshot. */
import { exists, replaceFile } from "#kit/fs/files.ts";
import type { Environment } from "#kit/fs/real_path.ts";
import { withoutGitLocation } from "#kit/git/process.ts";
import { covering } from "#kit/globs/scope_patterns.ts";
import { runWithTimeout } from "#kit/process/run_with_timeout.ts";
import { join } from "#kit/util/path.ts";
import { mask } from "#kit/util/secrets.ts";
import { changedFiles, inCheckout, patchOf, snapshot } from "./git.ts";
import { type Candidate, type CheckResult, folderOf, Halt, type Run, type Seat } from "./state.ts";

const MAX_CHECK_MINUTES = 10;
const KEPT_OUTPUT = 1500;
const MAX_FILES_SHOWN = 10;
/** The shell's codes for a program that cannot be run or found. */
const NOT_RUN = [126, 127];

export async function runCheck(
  run: Run,
  command: string,
  cwd: string,
  env: Environment,
  expected = [0],
): Promise<Pick<CheckResult, "result" | "detail">> {
  const timeoutMs = Math.min(MAX_CHECK_MINUTES, run.spec.budget.wallClockMinutes) * 60_000;
  const ran = await runWithTimeout(["/bin/sh", "-c", command], { cwd, env: withoutGitLocation(env), timeoutMs });
  if (ran.exit !== undefined && expected.includes(ran.exit)) return { result: "passed" };
  const how = ran.timedOut ? "timed out" : ran.failure ?? `exit ${ran.exit}`;
  return {
    result: ran.exit === undefined || NOT_RUN.includes(ran.exit) ? "unmeasured" : "failed",
    detail: `${how}\n${mask(ran.stdout + ran.stderr).slice(-KEPT_OUTPUT)}`.trim(),
  };
}

/** Runs `work` in a checkout of the commit. `plant` is a command that first puts a defect into it. */
export function withPlanted<T>(
  run: Run,
  commit: string,
  env: Environment,
  plant: string | undefined,
  work: (cwd: string) => Promise<T>,
): Promise<T> {
  return inCheckout(run, commit, async (cwd) => {
    const planted = plant ? await runCheck(run, plant, cwd, env) : undefined;
    if (planted && planted.result !== "passed") throw new Halt(`plantDefect did not succeed: ${planted.detail}`);
    return work(cwd);
  });
}

export function checkCommit(run: Run, commit: string, env: Environment, plant?: string): Promise<CheckResult[]> {
  return withPlanted(run, commit, env, plant, async (cwd) => {
    const results: CheckResult[] = [];
    for (const { id, check } of run.spec.problem.acceptance) {
      for (const command of [check ?? []].flat()) {
        results.push({ id, command: mask(command), ...await runCheck(run, command, cwd, env) });
      }
    }
    return results;
  });
}

/** The guard cannot see what a program writes, so the finished change is held against the scope too. */
export function trespass(run: Run, commit: string, makesFixture = false): string | undefined {
  const { writeScope, refereeOwned = [] } = run.spec;
  const [inScope, isOwned] = [covering(writeScope), covering(refereeOwned)];
  const isAllowed = (file: string): boolean =>
    !run.carried?.includes(file) &&
    (makesFixture && refereeOwned.length ? isOwned(file) : inScope(file) && !isOwned(file));
  const barred = changedFiles(run, run.from, commit)
    .filter((file) => !file.startsWith(run.prefix) || !isAllowed(file.slice(run.prefix.length)));
  return barred.length ? `it changed files that it may not: ${barred.slice(0, MAX_FILES_SHOWN).join(", ")}` : undefined;
}

/** Takes a seat's snapshot, and keeps it as a patch that outlives the worktree. */
export function keep(run: Run, { id, folder }: Seat): { commit: string; patchBytes: number } {
  const commit = exists(folder!) ? snapshot(run, folder!) : run.from;
  if (commit === run.from) return { commit, patchBytes: 0 };
  const patch = patchOf(run, commit);
  replaceFile(join(folderOf(run), "candidates", `${id}.patch`), patch);
  return { commit, patchBytes: patch.length };
}

export function measure(run: Run, seat: Seat, env: Environment): Promise<Candidate> {
  return measureKept(
    run,
    { id: seat.id, phase: run.spec.phases[run.at].id, round: run.round, ...keep(run, seat) },
    env,
  );
}

export async function measureKept(
  run: Run,
  taken: Omit<Candidate, "status" | "checks">,
  env: Environment,
): Promise<Candidate> {
  const kept = { ...taken, checks: [] };
  if (kept.commit === run.from) return { ...kept, status: "unmeasured", why: "it made no change" };
  const why = trespass(run, kept.commit);
  if (why) return { ...kept, status: "failed", why };
  const checks = await checkCommit(run, kept.commit, env);
  const worst = checks.find(({ result }) => result === "failed") ?? checks.find(({ result }) => result !== "passed");
  return { ...kept, checks, status: worst?.result ?? "passed", why: worst && `${worst.id}: ${worst.detail}` };
}
