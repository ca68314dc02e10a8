/** Where approvals, review decisions and receipts lie. */
import type { Evidence } from "./policy.ts";

/** Relative to `plans/`. */
export const ARTIFACT = /^[^/]+\/artifacts\/(?:verification|review-decision|plan-approval)\.(?:json|ya?ml)$/i;

/** The forms that one may have, ours first. */
export function artifactPaths(plan: string, kind: Evidence): string[] {
  return ["json", "yaml", "yml"].map((ending) => `plans/${plan}/artifacts/${kind}.${ending}`);
}

/** A plan's own texts, relative to `plans/`. The plan's name is the first group. */
export const PLAN_TEXT = /^([^/]+)\/(?:plan\.md|plan-graph\.yaml|(?:phases\/)?phase-[^/]*\.md)$/;
