/** What stage_gate has to say about one stage of a call. It runs git, so it is loaded only once a stage has matched. */
import { isKnown, type Run } from "#kit/activity.ts";
import { riegelVerb } from "#kit/engine/riegel_calls.ts";
import type { StageUse } from "#kit/engine/shipping_stages.ts";
import { gitCalls, repositoryOf } from "#kit/git.ts";
import { findRepository } from "#kit/git/repository.ts";
import type { Call, Effect } from "#kit/hook.ts";
import { prePushPlan } from "#kit/install/pre_push.ts";
import { isInstalledAt, projectAt } from "#kit/project/project.ts";
import { messageOf } from "#kit/util/errors.ts";
import { join, relative } from "#kit/util/path.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { isRedirected } from "../push/git_forecast.ts";
import { describeGaps, exemptionRecord, judgeStage } from "./evidence.ts";
import { gateInputOf } from "./gate_input.ts";
import type { StageRule } from "./policy.ts";
import { subjectsOf } from "./shipped_trees.ts";

const MAX_SHOWN = 80;
const ADVICE = "Advice only; this does not stop the call.";

export interface Objections {
  reasons: string[];
  /** They trace the exemptions that the stage uses. */
  effects: Effect[];
}

function verbOf(run: Run): string | undefined {
  const found = riegelVerb(run);
  return found?.verb === "rig" ? found.args[0] : found?.verb;
}

/** A push that follows `verify` is best judged by git's hook, which sees the receipt and the very commits. */
function isLeftToGit({ git: push, run }: StageUse, { shell, project }: Call): boolean {
  if (
    push?.verb !== "push" || !shell.runs.slice(0, shell.runs.indexOf(run!)).some((each) => verbOf(each) === "verify")
  ) {
    return false;
  }
  const repository = repositoryOf(push);
  const maySkipHook = push.abbreviates("--no-verify", 9) || push.config.size > 0 || !push.args.every(isKnown) ||
    Object.keys(run!.env).length > 0 || isRedirected(push) || gitCalls(shell).some(({ verb }) => verb === "config") ||
    shell.accesses.some(({ kind, path }) => kind !== "read" && /pre-push|\/(?:\.git|\.husky)(?:\/|$)/.test(path));
  if (maySkipHook || repository?.commonDir !== project.repository!.commonDir) return false;
  const root = join(repository.top, relative(project.repository!.top, project.root));
  return isInstalledAt(root) && Object.values(prePushPlan(projectAt(root), true)).flat().length === 0;
}

function objections(use: StageUse, rule: StageRule, call: Call, what: string): Objections {
  const { repository, root } = call.project;
  const [reasons, effects]: [string[], Effect[]] = [[], []];
  if (!repository) {
    reasons.push(
      `${what} needs evidence, which is bound to git's content, and ${call.show(root)} is in no git repository.`,
    );
  }
  if (!repository || isLeftToGit(use, call)) return { reasons, effects };
  const makesEvidence = call.shell.runs.some((run) => /^(?:verify|review_decision)$/.test(verbOf(run) ?? ""));
  const order = makesEvidence ? " Evidence must be there before the call starts, so make it in a call of its own." : "";
  for (const subject of subjectsOf(use, call)) {
    if (subject.top && findRepository(subject.top)?.commonDir !== repository.commonDir) continue;
    if ("unknown" in subject) {
      const { remedy = `Run the rest first, and then ${what} separately, in a call of its own` } = subject;
      reasons.push(`What ${what} would send cannot be known beforehand: ${subject.unknown}. ${remedy}.`);
      continue;
    }
    const input = gateInputOf(call, subject, { branch: subject.branch, base: use.base, isDraft: use.isDraft });
    const { gaps, exemptions } = judgeStage(rule, input);
    if (gaps.length) reasons.push(describeGaps(`${what} (stage ${use.stage})`, subject.label, gaps) + order);
    for (const { event, ...fields } of exemptions.map((each) => exemptionRecord(each, rule, input))) {
      effects.push({ run: () => call.trace(event, fields) });
    }
  }
  return { reasons: [...new Set(reasons)], effects };
}

/** Advice must never get in the way, so without `blocks` a failure is told and not thrown. */
export function objectionsTo(use: StageUse, rule: StageRule, call: Call, blocks: boolean): Objections {
  const what = `\`${printable(excerpt(use.text, MAX_SHOWN))}\``;
  if (blocks) return objections(use, rule, call, what);
  try {
    const { reasons, effects } = objections(use, rule, call, what);
    return { reasons: reasons.map((reason) => `${ADVICE} ${reason}`), effects };
  } catch (error) {
    return { reasons: [`${ADVICE} The evidence for ${what} could not be checked: ${messageOf(error)}.`], effects: [] };
  }
}
