/** Records a human's verdict on a plan, bound to the plan's hash. */
import { command, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { git } from "#kit/git/process.ts";
import { actorOf } from "#kit/project/actor.ts";
import { projectSettings } from "#kit/project/project_settings.ts";
import { appendTrace } from "#kit/project/trace.ts";
import { Refusal } from "#kit/util/errors.ts";
import { writeArtifact } from "../lib/gate/artifacts.ts";
import { gateContextOf, planFor } from "../lib/gate/gate_input.ts";
import { filesOnDisk } from "../lib/gate/plan_files.ts";
import { planHashes } from "../lib/gate/plans.ts";
import { verdictGiven, verdictOptions } from "../lib/gate/verdict_options.ts";
import { requireHuman } from "../lib/require_human.ts";
import { reviewerFault, teamSettings } from "../lib/settings/team.ts";

const VERDICTS = ["APPROVED", "REJECTED"];

function firstCommitter(root: string, plan: string): string | undefined {
  const emails = git(root, ["--literal-pathspecs", "log", "--format=%ae", "--", `plans/${plan}/plan.md`])?.trim();
  return emails ? `user:${emails.split("\n").at(-1)}` : undefined;
}

export const script = command({
  summary: "Approves or rejects a plan as it reads now. For humans only.",
  options: {
    ...verdictOptions(VERDICTS),
    "--author <who>": "who wrote the plan, if it does not say",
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
      const fault = [author, context.value("author") ?? author].map((each) =>
        reviewerFault(settings(teamSettings), reviewer, each)
      ).find(Boolean);
      if (fault) throw new Refusal(`${fault}, so this verdict would not count`);
    }
    const hashes = planHashes(filesOnDisk(project.root), plan.name);
    const approval = {
      plan: plan.name,
      ...hashes,
      author: author ?? reviewer,
      reviewer,
      ...given,
      ts: new Date().toISOString(),
    };
    const path = writeArtifact(project.root, plan.name, "plan-approval", approval);
    appendTrace(project, {
      actor: reviewer,
      event: "approval_written",
      target: path,
      status: given.verdict,
      plan_hash: hashes.plan_hash,
      note: given.rationale,
    });
    context.report({ ...approval, path }, [`${given.verdict}: ${plan.name} at ${hashes.plan_hash}. Commit ${path}.`]);
  },
});

runScriptIfMain(import.meta, script);
