/** Asks the stage gate directly: at a terminal, as git's pre-push hook, or in CI. */
import { command, type Context, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { type Stage, STAGES } from "#kit/engine/shipping_stages.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { Refusal, UsageError } from "#kit/util/errors.ts";
import { readStdin } from "#kit/util/stdio.ts";
import { ciGaps } from "../lib/gate/ci.ts";
import { describeGap, type Gap, gapsFor } from "../lib/gate/evidence.ts";
import { gateContextOf, gateInputOf, usualContent } from "../lib/gate/gate_input.ts";
import { ruleFor, stagePolicy } from "../lib/gate/policy.ts";
import { prePush } from "../lib/gate/pre_push.ts";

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

function atTerminal(here: ReturnType<typeof gateContextOf>, stage: Stage): { gaps: Gap[]; hard: boolean } {
  const input = gateInputOf(here, usualContent(stage, here.project.repository.top));
  return { gaps: gapsFor(ruleFor(here.settings(stagePolicy), stage), input), hard: true };
}

export const script = command({
  summary: `Says whether a stage (${STAGES.join(", ")}) has its evidence, and exits 1 if not.`,
  operands: "[stage...]",
  options: {
    "--ci": "judge HEAD by the base branch's settings, and run the checks; the stage is merge unless named",
    "--base <ref>": "with --ci: the base branch, if the CI service does not name it",
    "--pre-push": "run as git's pre-push hook, with its arguments and input",
    ...JSON_OPTION,
    ...ROOT_OPTION,
  },
  async run(context): Promise<number> {
    if (context.flag("pre-push")) return asPrePush(context);
    if (context.value("base") && !context.flag("ci")) throw new UsageError("--base goes with --ci");
    const stage = stageNamed(context);
    const here = gateContextOf(context);
    const { gaps, hard } = context.flag("ci") ? await ciGaps(context, here.project, stage) : atTerminal(here, stage);
    const ok = gaps.length === 0 || !hard;
    const head = `gate ${ok ? "OK" : "BLOCKED"}: ${stage}${ok && gaps.length ? ", a soft stage, which lacks:" : ""}`;
    context.report({ stage, ok, missing: gaps }, [head, ...gaps.map((gap) => `  ${describeGap(gap)}`)]);
    return ok ? 0 : 1;
  },
});

runScriptIfMain(import.meta, script);
