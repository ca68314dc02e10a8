/** Steps that have begun: one file for each step and whoever runs it, with the evidence as it was at the start. */
import { type Infer, z } from "#kit/formats/schema.ts";
import { replaceFile } from "#kit/fs/files.ts";
import { retention, sweep } from "#kit/project/records.ts";
import { sha256 } from "#kit/util/hash.ts";
import { join, relative } from "#kit/util/path.ts";
import type { Declaration, Step } from "./declaration.ts";
import { evidenceOf, failureFolders, failureSince, timeOf } from "./evidence.ts";
import { ignoreTakt, readRecord } from "./markers.ts";

export const STARTS = ".takt/.started";
const START_RECORDS = retention(STARTS, { days: 7, count: 200 });

const startSchema = z.object({
  version: z.literal(1),
  by: z.string(),
  tree: z.string(),
  before: z.record(z.string(), z.number()),
});

export type Start = Infer<typeof startSchema>;

export function startFile({ root }: Declaration, step: Step, owner: string): string {
  return join(root, STARTS, `${sha256(`${relative(root, step.place)}\0${owner}`).slice(0, 24)}.json`);
}

export const readStart = (file: string): Start | undefined => readRecord(file, startSchema);

export function begin(declaration: Declaration, step: Step, file: string, by: string, tree: string): void {
  ignoreTakt(declaration.root);
  replaceFile(file, JSON.stringify({ version: 1, by, tree, before: evidenceOf(step, tree) }));
}

/** What keeps a step that has begun from being done. */
export function shortfall(declaration: Declaration, step: Step, file: string, { tree, before }: Start) {
  const failure = failureSince(declaration, step.place, failureFolders(step.place, step, tree), timeOf(file));
  if (failure) return `it left ${relative(declaration.root, failure)}`;
  if (step.evidence.kind === "success") return undefined;
  const now = Object.entries(evidenceOf(step, tree));
  if (now.length === 0) return `${step.evidence.path} is missing or empty`;
  return now.some(([path, time]) => before[path] !== time)
    ? undefined
    : `${step.evidence.path} is from before it began`;
}

export function sweepStarts(root: string): void {
  sweep({ state: root }, START_RECORDS);
}
