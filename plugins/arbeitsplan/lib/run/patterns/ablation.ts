/** A phase that runs an ablation matrix: the file that it names, or one made from its angles and the spec's checks. */
import { replaceFile } from "#kit/fs/files.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { cellsOf, isMeasured } from "../../matrix/cells.ts";
import { type Matrix, readMatrix } from "../../matrix/file.ts";
import { writeReport } from "../../matrix/markdown.ts";
import { reportOn } from "../../matrix/report.ts";
import { sweep } from "../../matrix/sweep.ts";
import { commandsOf } from "../../spec/named_files.ts";
import type { Phase } from "../../spec/spec.ts";
import { addWorktree } from "../git.ts";
import { entries, taking, units } from "../ledger.ts";
import { given, task } from "../seats.ts";
import { asJson, folderOf, keepFinding, ownedIn, type Run } from "../state.ts";
import { type Behaviour, ledgerOf, unspent } from "./behaviour.ts";

const fileOf = (run: Run, phase: Phase): string =>
  phase.matrix ? join(run.root, phase.matrix) : join(folderOf(run), "matrix", `${phase.id}.json`);
const matrixOf = (run: Run, phase: Phase): Matrix =>
  readMatrix(fileOf(run, phase), join(folderOf(run), "matrix", `${phase.id}.results`));

/** Each angle is an arm. A single one is compared with no angle at all. */
function derive(run: Run, phase: Phase): void {
  const { angles = [], repeats = 1, modelTier: model } = phase;
  const arms = [
    ...angles.length < 2 && (phase.fanOut ?? 1) < 2 ? [{ id: "plain" }] : [],
    ...angles.map((angle, at) => ({ id: `angle-${at + 1}`, promptPrefix: `Your angle: ${angle}\n` })),
  ];
  const owned = ownedIn(run, phase);
  const prompt = [
    task(run),
    ...given("Change only", run.spec.writeScope),
    ...given("Never change", owned.length ? owned : undefined),
  ];
  const cases = [{
    id: phase.id.slice(0, 60).replace(/^_/, "0"),
    prompt: prompt.join("\n"),
    fixture: addWorktree(run, "_fixture", run.base),
    graders: commandsOf(run.spec).map((check) => ({ check })),
  }];
  replaceFile(
    fileOf(run, phase),
    asJson({ version: 1, repeats, model, arms: arms.length ? arms : [{ id: "plain" }], cases }),
  );
}

/** Each cell costs one unit of the budget, however often it is tried. */
function unpaid(run: Run, phase: Phase, matrix: Matrix): string[] {
  const paid = new Set(entries(ledgerOf(run), "budget").map(({ by }) => by));
  const names = cellsOf(matrix).map(({ item, arm, repeat }) => `${phase.id}/${item.id}/${arm.id}/${repeat}`).filter((
    name,
  ) => !paid.has(name));
  if (names.length <= unspent(run)) return names;
  throw new Refusal(`the matrix of ${phase.id} makes ${names.length} calls, and the budget has ${unspent(run)} left`);
}

export const ablation: Behaviour = {
  open(run, phase) {
    if (!phase.matrix) derive(run, phase);
    const matrix = matrixOf(run, phase);
    keepFinding(run, phase, { matrix: matrix.file, callsToMake: unpaid(run, phase, matrix).length + 1 });
    return [];
  },
  async close(run, phase, { env, claude, say, hurries }) {
    const [matrix, ledger] = [matrixOf(run, phase), ledgerOf(run)];
    for (const by of unpaid(run, phase, matrix)) taking(ledger, "budget", units(ledger), { by, phase: phase.id }).run();
    const open = cellsOf(matrix).filter((cell) => !isMeasured(cell));
    if (open.length && !hurries) await sweep(matrix, open, { program: claude, env, say });
    const found = reportOn(matrix, cellsOf(matrix));
    const report = writeReport(matrix, found);
    const { complete, comparisons, arms, costUsd, notes } = found;
    if (!complete && !hurries) {
      throw new Refusal(
        `some cells are UNMEASURED, so ${phase.id} stays open; ${report} says why. Step on again to repeat only those, or add --no-wait.`,
      );
    }
    keepFinding(run, phase, { report, complete, comparisons, arms, costUsd, notes });
    return [
      ...arms.map(({ id, passed, measured }) => `${id} passed ${passed} of ${measured}`),
      ...comparisons.map(({ arm, baseline, verdict }) => `${arm} against ${baseline}: ${verdict}`),
    ].join("; ");
  },
};
