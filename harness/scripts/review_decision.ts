/** Records what a review found, bound to the content that was reviewed. */
import { command, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { sessionOf } from "#kit/hosts/hosts.ts";
import { actorOf } from "#kit/project/actor.ts";
import { appendTrace } from "#kit/project/trace.ts";
import { mask } from "#kit/util/secrets.ts";
import { writeArtifact } from "../lib/gate/artifacts.ts";
import { hashOf, workTreeContent } from "../lib/gate/content_hash.ts";
import { gateContextOf, planFor } from "../lib/gate/gate_input.ts";
import { verdictGiven, verdictOptions } from "../lib/gate/verdict_options.ts";

const VERDICTS = ["PASS", "PASS_WITH_RISK", "BLOCKED"];

export const script = command({
  summary: "Records a review's verdict on the work tree. Only PASS opens a gate.",
  options: {
    ...verdictOptions(VERDICTS),
    "--role <role>": "who reviewed, such as rig:reviewer",
    ...JSON_OPTION,
    ...ROOT_OPTION,
  },
  run(context): void {
    const given = verdictGiven(context, VERDICTS);
    const { project } = gateContextOf(context);
    const { plan, folder } = planFor(context, project);
    const reviewer = actorOf(project, context.env);
    const decision = {
      plan: plan?.name ?? null,
      content_hash: hashOf(workTreeContent(project.repository.top)),
      reviewer,
      role: mask(context.value("role") ?? (sessionOf(context.env) ? "agent" : "human")),
      ...given,
      ts: new Date().toISOString(),
    };
    const path = writeArtifact(project.root, folder, "review-decision", decision);
    appendTrace(project, {
      actor: reviewer,
      event: "review_written",
      target: path,
      status: given.verdict,
      note: given.rationale,
    });
    context.report({ ...decision, path }, [`${given.verdict} recorded. Commit ${path} with your work.`]);
  },
});

runScriptIfMain(import.meta, script);
