/** Records what a review found, bound to the change that was reviewed. */
import { command, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { sessionOf } from "#kit/hosts/hosts.ts";
import { actorOf } from "#kit/project/actor.ts";
import { Refusal } from "#kit/util/errors.ts";
import { printable } from "#kit/util/quote.ts";
import { mask } from "#kit/util/secrets.ts";
import { contentAt, differences, someOf, workTreeContent } from "../lib/gate/content_hash.ts";
import { BASE_OPTION, baseGiven, gateContextOf, gateInputOf, planFor } from "../lib/gate/gate_input.ts";
import { REVIEW_VERDICTS } from "../lib/gate/verdicts/agent_verdicts.ts";
import { verdictGiven, verdictOptions } from "../lib/gate/verdicts/options.ts";
import { bindingOf } from "../lib/gate/verdicts/reviewed_change.ts";
import {
  type Decision,
  reviewRemedy,
  sourceFault,
  standingDecision,
  writeDecision,
} from "../lib/gate/verdicts/reviews.ts";
import { KEY_OPTION, signed, signerOf } from "../lib/gate/verdicts/signatures.ts";

export const script = command({
  summary: "Records a review's verdict on the change in the work tree. Only PASS opens a gate.",
  options: {
    ...verdictOptions(REVIEW_VERDICTS),
    "--role <role>": "a label for who reviewed; it does not make a verdict count",
    ...BASE_OPTION,
    ...KEY_OPTION,
    ...JSON_OPTION,
    ...ROOT_OPTION,
  },
  run(context): void {
    const given = verdictGiven(context, REVIEW_VERDICTS);
    const gate = gateContextOf(context);
    const { project, env } = gate;
    const { top } = project.repository;
    const { plan } = planFor(context, project);
    const input = gateInputOf(gate, workTreeContent(top), { base: baseGiven(context, project) });
    const isAgent = !!(sessionOf(env) || env.HARNESS_AGENT);
    const unsigned: Decision = {
      plan: plan?.name ?? null,
      ...bindingOf(input, plan),
      reviewer: actorOf(project, env),
      source: isAgent ? "session" : "human",
      role: mask(context.value("role") ?? (isAgent ? "agent" : "human")),
      ...given,
      ts: new Date().toISOString(),
    };
    // An agent may be able to reach the user's key, and must not sign with it.
    const decision = isAgent
      ? unsigned
      : signed(input.team, "review-decision", unsigned, signerOf(context, project.repository));
    const fault = sourceFault(input, plan, { ...decision, path: "" });
    const earlier = fault ? standingDecision(input, plan) : undefined;
    // Anyone may object to a pass. To replace an objection with one that does not count would lift it.
    const standing = earlier?.verdict === "PASS" && given.verdict !== "PASS" ? undefined : earlier;
    if (standing && standing.verdict !== given.verdict) {
      throw new Refusal(
        printable(
          `${standing.reviewer} has said ${standing.verdict} of this change, and this verdict would not count: ${fault}`,
        ),
      );
    }
    if (standing) {
      const said = `${given.verdict} is recorded already. Commit ${standing.path}.`;
      return context.report({ ...standing, counts: true }, [said]);
    }
    const path = writeDecision(input, plan, decision);
    const loose = Object.values(differences(contentAt(top, "HEAD") ?? input.content, input.content)).flat();
    if (loose.length && !isAgent) context.err(`note: the review covers uncommitted changes to ${someOf(loose)}.\n`);
    context.report({ ...decision, path, counts: !fault, why: fault }, [
      fault
        ? printable(`${given.verdict} recorded in ${path}, but it opens no gate: ${fault}. ${reviewRemedy(input)}.`)
        : `${given.verdict} recorded. Commit ${path} with your work.`,
    ]);
  },
});

runScriptIfMain(import.meta, script);
