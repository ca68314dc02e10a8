/** Where approvals, review decisions and receipts lie. */
import type { Evidence } from "./policy.ts";

/** Relative to `plans/`. */
export const ARTIFACT = /^[^/]+\/artifacts\/(?:verification|review-decision|plan-approval)\.(?:json|ya?ml)$/i;

/** The forms that one may have, ours first. */
export function artifactPaths(plan: string, kind: Evidence): string[] {
  return ["json", "yaml", "yml"].map((ending) => `plans/${plan}/artifacts/${kind}.${ending}`);
}
