/** How often each rule has fired, by the trace. */
import type { Project } from "#kit/project/project.ts";
import { readTraceFile, traceFiles } from "#kit/project/trace.ts";
import type { Rule } from "./rules.ts";

/** A rule is noisy when it has been overridden this often, and for at least this share of its denials. */
const NOISY = { count: 3, share: 0.25 };
const COLUMNS = {
  gate_block: "denied",
  gate_ask: "asked",
  gate_advisory: "warned",
  gate_override: "overridden",
} as const;

export type Usage = Record<typeof COLUMNS[keyof typeof COLUMNS], number> & {
  rule: string;
  last?: string;
  note?: "never fired" | "noisy";
};

/** `since` is an ISO time. `first` is that of the oldest record that counts. */
export function usageOf(
  project: Project,
  rules: Rule[],
  since: string,
): { rules: Usage[]; first?: string; torn: number } {
  const usages = new Map(
    rules.map(({ id }): [string, Usage] => [id, { rule: id, denied: 0, asked: 0, warned: 0, overridden: 0 }]),
  );
  let first: string | undefined;
  let torn = 0;
  for (const file of traceFiles(project)) {
    const read = readTraceFile(file);
    torn += read.torn;
    for (const { hook, rule = "", event, ts } of read.records.filter((record) => record.ts >= since)) {
      if (!first || ts < first) first = ts;
      const usage = hook === "rule_guard" && Object.hasOwn(COLUMNS, event) ? usages.get(rule) : undefined;
      if (!usage) continue;
      usage[COLUMNS[event as keyof typeof COLUMNS]]++;
      if (!usage.last || ts > usage.last) usage.last = ts;
    }
  }
  const fired = ({ denied, asked, warned }: Usage): number => denied + asked + warned;
  for (const usage of usages.values()) {
    if (!usage.last) usage.note = "never fired";
    else if (usage.overridden >= Math.max(NOISY.count, fired(usage) * NOISY.share)) usage.note = "noisy";
  }
  return { rules: [...usages.values()].sort((a, b) => fired(b) - fired(a)), first, torn };
}
