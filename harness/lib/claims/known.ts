/**
 * The claims that this machine knows of: its own ledger's, each remote's as last fetched, and those in claim files.
 *
 * ```ts
 * liveClaims(project).map(({ task_id, actor }) => `${task_id}: ${actor}`);
 * ```
 */
import type { Project } from "#kit/project/project.ts";
import { fileClaims, retiredName } from "./files.ts";
import { type Claim, fetchedClaims, isLive, ledgerFolder, readLedger } from "./ledger.ts";

export type { Claim };

/** Expired ones too. It only reads, and throws a Refusal when a ledger is damaged. */
export function knownClaims(project: Project): Claim[] {
  const { claims, retired } = readLedger(ledgerFolder(project)).ledger;
  const filed = fileClaims(project).filter((claim) => !retired.includes(retiredName(claim)));
  return [...claims, ...fetchedClaims(project), ...filed].sort((a, b) => a.task_id.localeCompare(b.task_id, "en"));
}

export function liveClaims(project: Project): Claim[] {
  return knownClaims(project).filter(isLive);
}
