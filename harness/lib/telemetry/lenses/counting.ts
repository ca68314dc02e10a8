/** Counts and percentiles in bounded memory. */
import { excerpt, printable } from "#kit/util/quote.ts";
import { plural } from "#kit/util/text.ts";
import type { Table } from "./lens.ts";

export const MIN_SAMPLE = 5;
export const MAX_KEYS = 100_000;
const MAX_TEXT_LENGTH = 300;
const OTHERS = "(others)";

export const text = (value: unknown): string => typeof value === "string" && value ? value : "unknown";
export const number = (value: unknown): number => typeof value === "number" && value > 0 ? value : 0;
/** Old records were not masked when they were written. */
export const shown = (value: string, max = MAX_TEXT_LENGTH): string => printable(excerpt(value, max));

export const tooFew = (count: number, noun: string): string[] =>
  count < MIN_SAMPLE ? [`trends: ${plural(count, noun)} is too small a sample; it takes ${MIN_SAMPLE}`] : [];

/** Makes a value on first use. Past MAX_KEYS, new keys share one. */
export class Groups<T> extends Map<string, T> {
  constructor(private readonly make: () => T) {
    super();
  }

  at(key: string): T {
    let value = this.get(key);
    if (value !== undefined) return value;
    if (this.size >= MAX_KEYS && key !== OTHERS) return this.at(OTHERS);
    this.set(key, value = this.make());
    return value;
  }
}

export class Tally {
  total = 0;
  private readonly counts = new Groups(() => ({ count: 0 }));

  add(key: unknown, count = 1): void {
    this.counts.at(text(key)).count += count;
    this.total += count;
  }

  of(key: string): number {
    return this.counts.get(key)?.count ?? 0;
  }

  get size(): number {
    return this.counts.size;
  }

  /** The largest first. */
  top(limit = Infinity): [string, number][] {
    return [...this.counts].sort(([a, x], [b, y]) => y.count - x.count || (a < b ? -1 : 1)).slice(0, limit)
      .map(([key, { count }]) => [shown(key), count]);
  }

  list(name: string, limit?: number): Record<string, string | number>[] {
    return this.top(limit).map(([key, count]) => ({ [name]: key, count }));
  }

  table(title: string, head: string, limit?: number): Table {
    const rows = this.top(limit);
    const cut = rows.length < this.size ? ` (top ${rows.length} of ${this.size})` : "";
    return { title: title + cut, heads: [head, "count"], rows, bars: 1 };
  }
}

/** Keeps about three digits of each value. */
export class Spread {
  count = 0;
  private readonly hundredths = new Map<number, number>();

  add(value: unknown): void {
    if (typeof value !== "number" || !(value >= 0 && value < Infinity)) return;
    const step = value < 10 ? 1 : value < 100 ? 10 : value < 10_000 ? 100 : 10_000;
    const key = Math.round(value * 100 / step) * step;
    this.hundredths.set(key, (this.hundredths.get(key) ?? 0) + 1);
    this.count++;
  }

  /** By nearest rank; null without values. */
  percentile(share: number): number | null {
    let left = Math.ceil(this.count * share / 100);
    for (const [key, count] of [...this.hundredths].sort(([a], [b]) => a - b)) {
      if ((left -= count) <= 0) return key / 100;
    }
    return null;
  }
}

type Row = Record<string, string | number | boolean | null>;

/** The rows of the JSON form as a table, with its keys for heads. */
export function tableOf(title: string, rows: Row[], bars?: string): Table {
  const keys = Object.keys(rows[0] ?? {});
  const cell = (value: Row[string]): string | number =>
    typeof value === "boolean" ? value ? "yes" : "no" : value ?? "–";
  return {
    title,
    heads: keys.map((key) => key.replaceAll("_", " ")),
    rows: rows.map((row) => keys.map((key) => cell(row[key]))),
    bars: bars ? keys.indexOf(bars) : undefined,
  };
}

export const listTable = (title: string, head: string, names: string[]): Table => ({
  title,
  heads: [head],
  rows: names.length ? [[names.join(", ")]] : [],
});
