/** For selftests: a scratch project on a branch, with a plan, and ways to give it evidence. */
import { projectAt } from "#kit/project/project.ts";
import { readSettings, type SettingsFile } from "#kit/project/settings.ts";
import { type Scratch, scratchProject } from "#kit/testing/scratch.ts";
import { receipts, writeArtifact } from "../gate/artifacts.ts";
import { hashOf, workTreeContent } from "../gate/content_hash.ts";
import { codeKey } from "../gate/evidence.ts";
import { gateInputOf } from "../gate/gate_input.ts";
import { filesOnDisk } from "../gate/plan_files.ts";
import { planHashes } from "../gate/plans.ts";
import { bindingOf } from "../gate/verdicts/reviewed_change.ts";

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
  const content = workTreeContent(root);
  const receipt = { content_hash: hashOf(content), checks: [{ name: "test", status }] };
  for (const key of [receipt.content_hash, codeKey({ root, content })]) receipts.replace(projectAt(root), key, receipt);
  writeArtifact(root, "p", "verification", receipt);
}

/** A rostered human's verdict on the work tree. */
export function reviewed({ root, env }: Scratch, verdict = "PASS", reviewer = "user:reviewer@example.com"): void {
  const gate = {
    project: projectAt(root),
    env,
    settings: <T>(file: SettingsFile<T>): T => readSettings(root, file).value,
    riegel: String,
  };
  const binding = bindingOf(gateInputOf(gate, workTreeContent(root)), { name: "p", status: "in_progress" });
  writeArtifact(root, "p", "review-decision", { ...binding, source: "human", reviewer, verdict });
}

/** Gives the project a remote that has its branches as they are now. */
export function withRemote(project: Scratch): Scratch {
  project.git("clone", "-q", "--bare", ".", "../remote.git");
  project.git("remote", "add", "origin", "../remote.git");
  project.git("fetch", "-q", "origin");
  return project;
}

export function approved({ root }: Scratch, reviewer = "user:reviewer@example.com"): void {
  writeArtifact(root, "p", "plan-approval", {
    plan: "p",
    ...planHashes(filesOnDisk(root), "p"),
    reviewer,
    verdict: "APPROVED",
  });
}
