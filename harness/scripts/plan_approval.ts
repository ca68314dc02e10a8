/** Records a human's verdict on a plan, bound to the plan's hash and to its branch. */
import { command, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { frontmatterValue, splitFrontmatter } from "#kit/formats/frontmatter.ts";
import { git } from "#kit/git/process.ts";
import { currentBranch } from "#kit/git/repository.ts";
import { actorOf } from "#kit/project/actor.ts";
import { projectSettings } from "#kit/project/project_settings.ts";
import { appendTrace } from "#kit/project/trace.ts";
import { Refusal } from "#kit/util/errors.ts";
import { printable } from "#kit/util/quote.ts";
import { writeArtifact } from "../lib/gate/artifacts.ts";
import { commitOf, defaultBase, TRUNKS } from "../lib/gate/change.ts";
import { gateContextOf, type GitProject, planFor } from "../lib/gate/gate_input.ts";
import { filesOnDisk } from "../lib/gate/plan_files.ts";
import { planHashes } from "../lib/gate/plans.ts";
import { verdictGiven, verdictOptions } from "../lib/gate/verdicts/options.ts";
import { KEY_OPTION, signed, signerOf } from "../lib/gate/verdicts/signatures.ts";
import { requireHuman } from "../lib/require_human.ts";
import { reviewerFault, teamSettings } from "../lib/settings/team.ts";

const VERDICTS = ["APPROVED", "REJECTED"];

function firstCommitter(root: string, plan: string): string | undefined {
  const emails = git(root, ["--literal-pathspecs", "log", "--format=%ae", "--", `plans/${plan}/plan.md`])?.trim();
  return emails ? `user:${emails.split("\n").at(-1)}` : undefined;
}

/** The plan's own word comes first. On a trunk, the branch for the work does not exist yet. */
function branchFor({ root, repository }: GitProject, plan: string): string | undefined {
  const current = currentBranch(repository);
  const { head } = splitFrontmatter(filesOnDisk(root).read(`plans/${plan}/plan.md`) ?? "");
  return frontmatterValue(head, "branch") ?? (current && !TRUNKS.includes(current) ? current : undefined);
}

export const script = command({
  summary: "Approves or rejects a plan as it reads now. For humans only.",
  options: {
    ...verdictOptions(VERDICTS),
    "--author <who>": "who wrote the plan, if it does not say",
    "--branch <name>": "the branch that will carry the plan out, if it is not the plan's own or this one",
    ...KEY_OPTION,
    ...JSON_OPTION,
    ...ROOT_OPTION,
  },
  run(context): void {
    const given = verdictGiven(context, VERDICTS);
    const { project, settings } = gateContextOf(context);
    requireHuman(project, context.env);
    const { plan } = planFor(context, project);
    if (!plan) throw new Refusal("no plan is in progress; name one with --plan");
    const reviewer = actorOf(project, context.env);
    const author = plan.author ?? context.value("author") ?? firstCommitter(project.root, plan.name);
    if (settings(projectSettings).profile === "team") {
      if (!author) throw new Refusal(`plans/${plan.name}/plan.md names no author and is not committed; give --author`);
      const fault = reviewerFault(
        settings(teamSettings),
        reviewer,
        [author, context.value("author") ?? author],
        "plan",
      );
      if (fault) throw new Refusal(`${fault}, so this verdict would not count`);
    }
    const hashes = planHashes(filesOnDisk(project.root), plan.name);
    const { repository } = project;
    const branch = context.value("branch") ?? branchFor(project, plan.name);
    const base = defaultBase(repository.top, settings(projectSettings).protected_refs);
    const approval = signed(settings(teamSettings), "plan-approval", {
      plan: plan.name,
      ...hashes,
      branch,
      base: base && commitOf(repository.top, base.ref),
      author: author ?? reviewer,
      reviewer,
      ...given,
      ts: new Date().toISOString(),
    }, signerOf(context, repository));
    const path = writeArtifact(project.root, plan.name, "plan-approval", approval);
    appendTrace(project, {
      actor: reviewer,
      event: "approval_written",
      target: path,
      status: given.verdict,
      plan_hash: hashes.plan_hash,
      note: given.rationale,
    });
    const scope = branch ? `the branch ${printable(branch)}` : "whichever branch first merges it (--branch names one)";
    context.report({ ...approval, path }, [
      `${given.verdict}: ${plan.name} at ${hashes.plan_hash}, for ${scope}. Commit ${path}.`,
    ]);
  },
});

runScriptIfMain(import.meta, script);
