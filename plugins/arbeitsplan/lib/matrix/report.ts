/** What the cells show, and what they do not. */
import { type Cell, isMeasured } from "./cells.ts";
import type { Arm, Matrix } from "./file.ts";
import {
  ALPHA,
  callsNeeded,
  exactTest,
  holm,
  type Interval,
  newcombe,
  rateOf,
  sum,
  type Tally,
  wilson,
} from "./stats.ts";

/** Rates this near to an end leave no room for a difference. */
const EDGE = 0.1;
/** The gap to plan for where the arms tied. */
const SMALL_GAP = 0.1;

export interface Rate extends Tally {
  unmeasured: number;
  notRun: number;
  rate: number | null;
  interval: Interval | null;
}

export interface Comparison {
  arm: string;
  baseline: string;
  verdict: "better" | "worse" | "noise" | "ceiling" | "floor" | "saturated" | "unmeasured";
  /** How many cells of each arm were compared. */
  compared: number;
  difference?: number;
  interval?: Interval;
  p?: number;
  needed?: { repeats: number; forDifference: number };
}

export interface MatrixReport {
  version: 1;
  complete: boolean;
  costUsd: number;
  comparisons: Comparison[];
  arms: (Rate & { id: string; costUsd: number; meanCostUsd: number | null; meanSeconds: number | null })[];
  cases: { id: string; arms: (Rate & { id: string })[] }[];
  unmeasured: { arm: string; reason: string; cells: number }[];
  notes: string[];
}

const mean = (values: number[]): number | null => values.length ? sum(values) / values.length : null;
const costOf = (cells: Cell[]): number =>
  sum(cells.map(({ record }) => (record?.costUsd ?? 0) + (record?.earlierCostUsd ?? 0)));

function rateIn(cells: Cell[]): Rate {
  const count = (outcome?: string): number => cells.filter(({ record }) => record?.outcome === outcome).length;
  const tally = { passed: count("PASS"), measured: count("PASS") + count("FAIL") };
  return {
    ...tally,
    unmeasured: count("UNMEASURED"),
    notRun: count(undefined),
    rate: tally.measured ? rateOf(tally) : null,
    interval: tally.measured ? wilson(tally) : null,
  };
}

/** For each case, equally many measured cells of both arms: else an arm that lost its hard cells would look better. */
function pairsOf({ cases, arms }: Matrix, cells: Cell[], arm: Arm): [Tally, Tally][] {
  return cases.flatMap((item): [Tally, Tally][] => {
    const [own, base] = [arm, arms[0]].map((side) =>
      cells.filter((cell) => cell.item === item && cell.arm === side && isMeasured(cell))
    );
    const shared = Math.min(own.length, base.length);
    return shared ? [[rateIn(own.slice(0, shared)), rateIn(base.slice(0, shared))]] : [];
  });
}

function compare(pairs: [Tally, Tally][], p: number): Omit<Comparison, "arm" | "baseline"> {
  if (pairs.length === 0) return { verdict: "unmeasured", compared: 0 };
  const [own, base] = [0, 1].map((side): Tally => ({
    passed: sum(pairs.map((pair) => pair[side].passed)),
    measured: sum(pairs.map((pair) => pair[side].measured)),
  }));
  const difference = rateOf(own) - rateOf(base);
  const figures = { compared: own.measured, difference, interval: newcombe(own, base), p };
  const isHigh = (pair: Tally[]): boolean => pair.every((tally) => rateOf(tally) >= 1 - EDGE);
  const isLow = (pair: Tally[]): boolean => pair.every((tally) => rateOf(tally) <= EDGE);
  if (p < ALPHA && difference !== 0) return { verdict: difference > 0 ? "better" : "worse", ...figures };
  if (isHigh([own, base])) return { verdict: "ceiling", ...figures };
  if (isLow([own, base])) return { verdict: "floor", ...figures };
  if (pairs.every((pair) => isHigh(pair) || isLow(pair))) return { verdict: "saturated", ...figures };
  const forDifference = difference || (rateOf(base) > 0.5 ? -SMALL_GAP : SMALL_GAP);
  const repeats = Math.ceil(callsNeeded(rateOf(base), rateOf(base) + forDifference) / pairs.length);
  return { verdict: "noise", ...figures, needed: { repeats, forDifference: Math.abs(forDifference) } };
}

function notesOn({ arms }: Matrix, cells: Cell[]): string[] {
  const distinct = (some: Cell[], key: "model" | "hostVersion"): string[] =>
    [...new Set(some.filter(isMeasured).flatMap(({ record }) => record?.[key] ?? []))].sort();
  const count = (test: (cell: Cell) => unknown): number => cells.filter(test).length;
  const open = count((cell) => !isMeasured(cell));
  const changed = count((cell) => cell.changed);
  const unpriced = count(({ record }) => record && record.costUsd === undefined);
  const denied = count(({ record }) => record?.deniedCalls);
  const versions = distinct(cells, "hostVersion");
  return [
    open &&
    `${open} of ${cells.length} cells are UNMEASURED or not run, and count in no rate. If one arm loses more of them, as by timeouts, the comparison may be biased. Run again to fill them.`,
    changed && `${changed} cells have results only from before a change, which are left out.`,
    unpriced && `${unpriced} cells reported no cost, so the cost is a lower bound.`,
    denied && `In ${denied} cells a tool call was denied. Unless a plugin's guard did that, add it to allowedTools.`,
    versions.length > 1 && `The cells ran on different versions of Claude Code: ${versions.join(", ")}.`,
    ...[...new Set(arms.map(({ model }) => model))].map((asked) => {
      const models = distinct(cells.filter(({ arm }) => arm.model === asked), "model");
      return models.length > 1 && `Cells that should share a model ran on ${models.join(", ")}. Set a full model name.`;
    }),
    ...arms.map((arm) => {
      const twin = arms.find(({ fingerprint }) => fingerprint === arm.fingerprint)!;
      return twin !== arm && `"${arm.id}" is set up exactly as "${twin.id}", so any difference between them is chance.`;
    }),
  ].filter((note) => typeof note === "string");
}

export function reportOn(matrix: Matrix, cells: Cell[]): MatrixReport {
  const [baseline, ...others] = matrix.arms;
  const pairs = others.map((arm) => pairsOf(matrix, cells, arm));
  const corrected = holm(pairs.map(exactTest));
  const of = (arm: Arm): Cell[] => cells.filter((cell) => cell.arm === arm);
  return {
    version: 1,
    complete: cells.every(isMeasured),
    costUsd: costOf(cells),
    comparisons: others.map((arm, i) => ({ arm: arm.id, baseline: baseline.id, ...compare(pairs[i], corrected[i]) })),
    arms: matrix.arms.map((arm) => {
      const records = of(arm).filter(isMeasured).map(({ record }) => record!);
      return {
        id: arm.id,
        ...rateIn(of(arm)),
        costUsd: costOf(of(arm)),
        meanCostUsd: mean(records.flatMap(({ costUsd }) => costUsd ?? [])),
        meanSeconds: mean(records.map(({ ms }) => ms / 1000)),
      };
    }),
    cases: matrix.cases.map((item) => ({
      id: item.id,
      arms: matrix.arms.map((arm) => ({ id: arm.id, ...rateIn(of(arm).filter((cell) => cell.item === item)) })),
    })),
    unmeasured: matrix.arms.flatMap((arm) => {
      const reasons = of(arm).flatMap(({ record }) => record?.outcome === "UNMEASURED" ? record.reason ?? "" : []);
      const count = (reason: string): number => reasons.filter((each) => each === reason).length;
      return [...new Set(reasons)].map((reason) => ({ arm: arm.id, reason, cells: count(reason) }));
    }),
    notes: notesOn(matrix, cells),
  };
}
