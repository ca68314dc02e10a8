/** How far the plans on disk have come, for the nudges. */
import { splitFrontmatter } from "#kit/formats/frontmatter.ts";
import { currentBranch } from "#kit/git/repository.ts";
import type { Call } from "#kit/hook.ts";
import { readArtifact } from "./artifacts.ts";
import { filesOnDisk } from "./plan_files.ts";
import { activePlan, planHashes } from "./plans.ts";

/** The plan in progress, with the boxes of its Phases section, or of the whole plan if it has none. */
export function openPlan({ project, env }: Call): { name: string; done: number; left: string[] } | undefined {
  const files = filesOnDisk(project.root);
  const plan = activePlan(files, {
    named: env.HARNESS_ACTIVE_PLAN,
    branch: project.repository && currentBranch(project.repository),
  });
  if (plan?.status !== "in_progress") return undefined;
  const { body } = splitFrontmatter(files.read(`plans/${plan.name}/plan.md`) ?? "");
  const phases = body.split(/^(?=## )/m).find((section) => /^## Phases\b/i.test(section)) ?? body;
  const boxes = [...phases.matchAll(/^[ \t]*(?:[-*+]|\d+[.)]) \[([ xX])\] *(.*)/gm)];
  const left = boxes.filter(([, mark]) => mark === " ").map(([, , title]) => title.trim());
  return { name: plan.name, done: boxes.length - left.length, left };
}

export function hasOutgrownApproval(root: string, name: string): boolean {
  const files = filesOnDisk(root);
  const approval = readArtifact(files, name, "plan-approval");
  return approval?.verdict.toUpperCase() === "APPROVED" && approval.plan_hash !== planHashes(files, name).plan_hash;
}
