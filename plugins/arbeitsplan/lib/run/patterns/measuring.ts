/** The patterns that run commands: a script step, and the proof that a check can fail. */
import { Refusal } from "#kit/util/errors.ts";
import type { Phase } from "../../spec/spec.ts";
import { checkCommit, runCheck, withPlanted } from "../checks.ts";
import { type CheckResult, Halt, keepFinding, landable, passed, type Run } from "../state.ts";
import type { Behaviour, Means } from "./behaviour.ts";
import { bestOfN, groundwork } from "./building.ts";

const PLANT = 'or give the phase a "plantDefect" command that breaks the code';

const bestCommit = (run: Run): string => (landable(run)[0] ?? passed(run).at(-1))?.commit ?? run.base;

async function runScript(
  run: Run,
  phase: Phase,
  { env }: Means,
  commit: string,
  plant?: string,
): Promise<Pick<CheckResult, "result" | "detail">> {
  const { command, expectExit = 0 } = phase.script!;
  const ran = await withPlanted(
    run,
    commit,
    env,
    plant,
    (cwd) => runCheck(run, command, cwd, env, [expectExit].flat()),
  );
  if (ran.result === "unmeasured") {
    throw new Refusal(`${phase.id} could not be measured, and stays open: ${ran.detail}`);
  }
  return ran;
}

export const scriptStep: Behaviour = {
  open: () => [],
  async close(run, phase, means) {
    const { result, detail } = await runScript(run, phase, means, bestCommit(run));
    if (result === "failed") throw new Halt(`${phase.id} ended otherwise than expected: ${detail}`);
    return "it ended as expected";
  },
};

export const calibratedScript: Behaviour = {
  open: () => [],
  async close(run, phase, means) {
    const { plantDefect } = phase;
    const { result } = await runScript(run, phase, means, plantDefect ? bestCommit(run) : run.base, plantDefect);
    const where = plantDefect ? "on the planted defect" : "without the change";
    if (result === "passed") {
      throw new Halt(
        `${phase.id} passes ${where}, so its pass shows nothing. Sharpen its command${
          plantDefect ? "" : `, ${PLANT}`
        }.`,
      );
    }
    return `it fails ${where}; on the change, ${await scriptStep.close(run, phase, means)}`;
  },
};

/** Halts unless a check fails on `commit`, which has no solution yet, or on the defect planted in it. */
async function calibrate(run: Run, phase: Phase, { env }: Means, commit: string): Promise<string> {
  const { plantDefect } = phase;
  const plain = await checkCommit(run, commit, env);
  const planted = plantDefect ? await checkCommit(run, commit, env, plantDefect) : [];
  const ids = [...new Set(plain.map(({ id }) => id))];
  const canFail = ids.filter((id) =>
    [...plain, ...planted].some((check) => check.id === id && check.result === "failed")
  );
  const neverFailed = ids.filter((id) => !canFail.includes(id));
  if (plantDefect && !planted.some(({ result }) => result === "failed")) {
    throw new Halt(
      `no check fails on the defect that ${phase.id} planted, so a pass would show nothing. Sharpen the checks.`,
    );
  }
  if (!canFail.length) {
    throw new Halt(`no check fails without a solution, so a pass would show nothing. Add one that does, ${PLANT}.`);
  }
  keepFinding(run, phase, { canFail, neverFailed });
  return `shown to fail: ${canFail.join(", ")}${
    neverFailed.length ? `; never seen to fail: ${neverFailed.join(", ")}` : ""
  }`;
}

export const calibratedFixture: Behaviour = {
  open: groundwork.open,
  close: async (run, phase, means) =>
    `${await groundwork.close(run, phase, means)}; ${await calibrate(run, phase, means, run.base)}`,
};

export const calibratedBatch: Behaviour = {
  async open(run, phase, means) {
    if (!run.tripped) await calibrate(run, phase, means, run.base);
    return bestOfN.open(run, phase, means);
  },
  close: bestOfN.close,
};
