/** For selftests: a scratch project on a branch, with a plan, and ways to give it evidence. */
import { projectAt } from "#kit/project/project.ts";
import { type Scratch, scratchProject } from "#kit/testing/scratch.ts";
import { receipts, writeArtifact } from "../gate/artifacts.ts";
import { hashOf, workTreeContent } from "../gate/content_hash.ts";
import { filesOnDisk } from "../gate/plan_files.ts";
import { planHashes } from "../gate/plans.ts";

export const PLAN = "---\nstatus: in_progress\nauthor: user:tester\n---\n\n# T\n## Phases\n- [ ] x\n## B\ny\n";

export const TEAM_FILES = {
  "harness/data/project.jsonc": '{ "profile": "team" }',
  "harness/data/team.jsonc": '{ "reviewers": ["Reviewer@example.com", "tester"] }',
  "plans/p/plan.md": PLAN,
};

export const checksFile = (...checks: object[]): Record<string, string> => ({
  "harness/data/checks.jsonc": JSON.stringify({ checks }),
});

export function teamProject(files: Record<string, string> = {}): Scratch {
  const scratch = scratchProject({ ...TEAM_FILES, ...files });
  scratch.git("switch", "-qc", "topic");
  scratch.commit();
  return scratch;
}

export function verified({ root }: Scratch, status = "PASS"): void {
  const receipt = { content_hash: hashOf(workTreeContent(root)), checks: [{ name: "test", status }] };
  receipts.replace(projectAt(root), receipt.content_hash, receipt);
  writeArtifact(root, "p", "verification", receipt);
}

export function reviewed({ root }: Scratch, verdict = "PASS"): void {
  writeArtifact(root, "p", "review-decision", { content_hash: hashOf(workTreeContent(root)), verdict });
}

export function approved({ root }: Scratch, reviewer = "user:reviewer@example.com"): void {
  writeArtifact(root, "p", "plan-approval", {
    plan: "p",
    ...planHashes(filesOnDisk(root), "p"),
    reviewer,
    verdict: "APPROVED",
  });
}
