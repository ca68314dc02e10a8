/** Intervals and tests for pass rates. Intervals are 95% and tests two-sided. */

export const ALPHA = 0.05;
const Z = 1.959963984540054;
const Z_FOR_80_PERCENT_POWER = 0.8416212335729143;

export interface Tally {
  passed: number;
  measured: number;
}

export type Interval = [low: number, high: number];

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
export const rateOf = ({ passed, measured }: Tally): number => passed / measured;

export function wilson(tally: Tally): Interval {
  const [p, n] = [rateOf(tally), tally.measured];
  const centre = p + Z ** 2 / (2 * n);
  const half = Z * Math.sqrt(p * (1 - p) / n + Z ** 2 / (4 * n ** 2));
  const scale = 1 + Z ** 2 / n;
  return [p === 0 ? 0 : (centre - half) / scale, p === 1 ? 1 : (centre + half) / scale];
}

/** Newcombe's hybrid score interval for the rate of `a` less that of `b`. */
export function newcombe(a: Tally, b: Tally): Interval {
  const [p, q] = [rateOf(a), rateOf(b)];
  const [[pLow, pHigh], [qLow, qHigh]] = [wilson(a), wilson(b)];
  return [p - q - Math.hypot(p - pLow, qHigh - q), p - q + Math.hypot(pHigh - p, q - qLow)];
}

/** The chance of each number of passes in `a`, were the passes of both dealt out at random. */
function hypergeometric(a: Tally, b: Tally): number[] {
  const logFactorial = [0];
  for (let n = 1; n <= a.measured + b.measured; n++) logFactorial.push(logFactorial[n - 1] + Math.log(n));
  const logChoose = (n: number, k: number): number =>
    k < 0 || k > n ? -Infinity : logFactorial[n] - logFactorial[k] - logFactorial[n - k];
  const passes = a.passed + b.passed;
  const all = logChoose(a.measured + b.measured, passes);
  return Array.from(
    { length: a.measured + 1 },
    (_, k) => Math.exp(logChoose(a.measured, k) + logChoose(b.measured, passes - k) - all),
  );
}

function convolve(left: number[], right: number[]): number[] {
  const result: number[] = new Array(left.length + right.length - 1).fill(0);
  left.forEach((x, i) => right.forEach((y, j) => result[i + j] += x * y));
  return result;
}

/** The exact Cochran-Mantel-Haenszel test, with a pair of tallies for each case. For one pair it is Fisher's. */
export function exactTest(pairs: [Tally, Tally][]): number {
  const chances = pairs.map(([a, b]) => hypergeometric(a, b)).reduce(convolve, [1]);
  // The margin keeps outcomes that are equally likely but for rounding.
  const observed = chances[sum(pairs.map(([a]) => a.passed))] * (1 + 1e-7);
  return Math.min(1, sum(chances.filter((chance) => chance <= observed)));
}

/** Holm's correction: without it, enough arms make one of them look better by chance. */
export function holm(values: number[]): number[] {
  const sorted = [...values].sort((a, b) => a - b);
  const scaled = sorted.map((p, rank) => p * (sorted.length - rank));
  return values.map((p) => Math.min(1, Math.max(...scaled.slice(0, sorted.indexOf(p) + 1))));
}

/** Calls an arm that tell two true rates apart four times in five: Fleiss's formula, with continuity correction. */
export function callsNeeded(p: number, q: number): number {
  const [gap, mean] = [Math.abs(p - q), (p + q) / 2];
  const spread = Z * Math.sqrt(2 * mean * (1 - mean)) + Z_FOR_80_PERCENT_POWER * Math.sqrt(p * (1 - p) + q * (1 - q));
  const plain = (spread / gap) ** 2;
  return Math.ceil(plain / 4 * (1 + Math.sqrt(1 + 4 / (plain * gap))) ** 2);
}
