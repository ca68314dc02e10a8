/** A matrix's cells and their records. A record is named by its fingerprints, so a change overwrites nothing. */
import { type Infer, isObject, problemsOf, z } from "#kit/formats/schema.ts";
import { entriesOf, peek } from "#kit/fs/files.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import type { Arm, Case, Matrix } from "./file.ts";

const recordSchema = z.object({
  version: z.literal(1),
  case: z.string(),
  arm: z.string(),
  repeat: z.number(),
  at: z.string(),
  outcome: z.enum(["PASS", "FAIL", "UNMEASURED"]),
  reason: z.optional(z.string()),
  reply: z.string(),
  costUsd: z.optional(z.number()),
  /** What the cell's earlier, unmeasured tries cost. */
  earlierCostUsd: z.number(),
  model: z.optional(z.string()),
  hostVersion: z.optional(z.string()),
  deniedCalls: z.number(),
  ms: z.number(),
});

export type CellRecord = Infer<typeof recordSchema>;

export interface Cell {
  item: Case;
  arm: Arm;
  repeat: number;
  path: string;
  record?: CellRecord;
  /** It has a record only from before its case, arm, fixture or plugins changed. */
  changed: boolean;
}

export const isMeasured = ({ record }: Cell): boolean => record !== undefined && record.outcome !== "UNMEASURED";

/** A damaged record counts as missing. */
function readRecord(path: string): CellRecord | undefined {
  let value: unknown;
  try {
    value = JSON.parse(peek(path) ?? "");
  } catch {
    return undefined;
  }
  if (isObject(value) && Number(value.version) > 1) throw new Refusal(`${path}: written by a newer version`);
  return problemsOf(recordSchema, value).length ? undefined : value as CellRecord;
}

/** In running order. Arms take turns at going first, so that neither a drift nor a warm cache favours one. */
export function cellsOf({ cases, arms, repeats, results }: Matrix): Cell[] {
  const cells = cases.flatMap((item) =>
    arms.flatMap((arm) => {
      const folder = join(results, "cells", item.id, arm.id);
      const names = entriesOf(folder).map(({ name }) => name);
      return Array.from({ length: repeats }, (_, index): Cell => {
        const name = `${index + 1}-${item.fingerprint}-${arm.fingerprint}.json`;
        const changed = !names.includes(name) && names.some((other) => other.startsWith(`${index + 1}-`));
        const path = join(folder, name);
        return { item, arm, repeat: index + 1, path, record: readRecord(path), changed };
      });
    })
  );
  const turn = ({ arm, repeat }: Cell): number => (arms.indexOf(arm) + repeat - 1) % arms.length;
  return cells.sort((a, b) =>
    a.repeat - b.repeat || cases.indexOf(a.item) - cases.indexOf(b.item) || turn(a) - turn(b)
  );
}
