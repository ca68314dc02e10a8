/** Asks the stage gate directly: at a terminal, as git's pre-push hook, or in CI. */
import { command, type Context, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { type Stage, STAGES } from "#kit/engine/shipping_stages.ts";
import { actorOf } from "#kit/project/actor.ts";
import { appendTrace } from "#kit/project/trace.ts";
import { isTrusted } from "#kit/project/trust.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { messageOf, Refusal, UsageError } from "#kit/util/errors.ts";
import { readStdin } from "#kit/util/stdio.ts";
import { judgeInCi, type Proposal, writeSummary } from "../lib/gate/ci.ts";
import { describeExemption, describeGap, exemptionRecord, judgeStage } from "../lib/gate/evidence.ts";
import { baseGiven, gateContextOf, gateInputOf, usualContent } from "../lib/gate/gate_input.ts";
import { ruleFor, stagePolicy } from "../lib/gate/policy.ts";
import { prePush } from "../lib/gate/pre_push.ts";
import { type Breach, History } from "../lib/rules/history.ts";
import { ruleSettings } from "../lib/rules/rules.ts";

const MAX_INPUT_BYTES = 2 ** 24;

function asPrePush(context: Context): number {
  const input = readStdin(MAX_INPUT_BYTES);
  if (input === undefined) throw new Refusal("git listed more refs than can be checked; push fewer at a time");
  if (prePush(gateContextOf(context), context.operands[0] ?? "origin", input, context.err)) return 0;
  context.err("riegel: a human who must push as it is can use git push --no-verify.\n");
  return 1;
}

function stageNamed({ operands, flag }: Context): Stage {
  if (operands.length > 1) throw new UsageError("too many arguments");
  const name = operands[0]?.toLowerCase() ?? (flag("ci") ? "merge" : "push");
  const stage = STAGES.find((each) => each === name);
  if (!stage) throw new UsageError(unknownName("stage", name, [...STAGES]));
  return stage;
}

type Here = ReturnType<typeof gateContextOf>;

function atTerminal(context: Context, here: Here, stage: Stage): Awaited<ReturnType<typeof judgeInCi>> {
  const request = {
    branch: context.value("branch"),
    base: baseGiven(context, here.project),
    isDraft: context.flag("draft"),
  };
  const input = gateInputOf(here, usualContent(stage, here.project.repository.top), request);
  const rule = { ...ruleFor(here.settings(stagePolicy), stage), hard: true };
  return { ...judgeStage(rule, input), rule, input };
}

async function judge(context: Context): Promise<number> {
  const { env, flag } = context;
  const stage = stageNamed(context);
  const here = gateContextOf(context);
  if (flag("ci") && !isTrusted(here.project)) {
    throw new Refusal("--ci runs this project's own commands, and it is not trusted");
  }
  let breaches: Breach[] = [];
  const applyRules = async ({ base, settings, texts }: Proposal): Promise<void> => {
    breaches = await new History(here.project, env, settings(ruleSettings).rules ?? []).inRange(base, "HEAD", texts);
  };
  const judged = flag("ci")
    ? await judgeInCi(context, here.project, stage, applyRules)
    : atTerminal(context, here, stage);
  const { gaps, exemptions, rule, input } = judged;
  const ok = (gaps.length === 0 || !rule.hard) && !breaches.some(({ fails }) => fails);
  const head = `gate ${ok ? "OK" : "BLOCKED"}: ${stage}${ok && gaps.length ? ", a soft stage, which lacks:" : ""}`;
  const broken = breaches.map(({ action, reason }) => `${action}: ${reason}`);
  for (const each of ok ? exemptions : []) {
    appendTrace(here.project, {
      actor: actorOf(here.project, env),
      tool: "gate",
      ...exemptionRecord(each, rule, input),
    });
  }
  if (flag("ci")) writeSummary(env, head, judged, broken);
  context.report({ stage, ok, missing: gaps, exemptions, breaches }, [
    head,
    ...broken.map((line) => `  ${line}`),
    ...gaps.map((gap) => `  ${describeGap(gap)}`),
    ...exemptions.map((each) => `  exemption: ${describeExemption(each)}`),
  ]);
  return ok ? 0 : 1;
}

export const script = command({
  summary: `Says whether a stage (${STAGES.join(", ")}) has its evidence, and exits 1 if not.`,
  operands: "[stage...]",
  options: {
    "--ci": "judge HEAD by the base branch's settings, and run the checks; the stage is merge unless named",
    "--base <ref>": "the base branch, if it is not the remote's default one; with --ci, if the forge names none",
    "--branch <name>": "the branch that is judged, if HEAD is detached and CI does not name it",
    "--draft": "judge a draft pull request",
    "--pre-push": "run as git's pre-push hook, with its arguments and input",
    ...JSON_OPTION,
    ...ROOT_OPTION,
  },
  async run(context): Promise<number> {
    if (context.flag("pre-push")) return asPrePush(context);
    if (context.flag("draft") && context.flag("ci")) throw new UsageError("with --ci, the forge says what is a draft");
    try {
      return await judge(context);
    } catch (error) {
      const head = `the gate could not judge this: ${messageOf(error)}`;
      if (context.flag("ci")) writeSummary(context.env, head, { gaps: [], exemptions: [] });
      throw error;
    }
  },
});

runScriptIfMain(import.meta, script);
