/** `#kit/records.ts` as version 0.1.0 had it, when a kind of record did not say how long it is kept. */
import type { Schema } from "../formats/schema.ts";
import type { Project } from "../project/project.ts";
import * as records from "../project/records.ts";

export type { RecordKind } from "../project/records.ts";

export function recordKind<T>(folder: string, makeSchema: () => Schema<T>): records.RecordKind<T> {
  return records.recordKind(folder, makeSchema, { days: Infinity });
}

export function sweep(project: Project, folder: string, maxAgeMs: number, count: number): void {
  records.sweep(project, { folder, days: maxAgeMs / 86_400_000, count });
}
