/** What stage_gate has to say about one stage of a call. It runs git, so it is loaded only once a stage has matched. */
import { riegelVerb } from "#kit/engine/riegel_calls.ts";
import type { StageUse } from "#kit/engine/shipping_stages.ts";
import { findRepository } from "#kit/git/repository.ts";
import type { Call } from "#kit/hook.ts";
import { messageOf } from "#kit/util/errors.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { describeGaps, gapsFor } from "./evidence.ts";
import { gateInputOf } from "./gate_input.ts";
import type { StageRule } from "./policy.ts";
import { subjectsOf } from "./shipped_trees.ts";

const MAX_SHOWN = 80;

function objections(use: StageUse, rule: StageRule, call: Call, what: string): string[] {
  const { repository, root } = call.project;
  if (!repository) {
    return [`${what} needs evidence, which is bound to git's content, and ${call.show(root)} is in no git repository.`];
  }
  const subjects = subjectsOf(use, call).filter(({ top }) =>
    !top || findRepository(top)?.commonDir === repository.commonDir
  );
  const makesEvidence = call.shell.runs.some((run) =>
    /^(?:verify|review_decision|rig)$/.test(riegelVerb(run)?.verb ?? "")
  );
  const order = makesEvidence ? " Evidence must be there before the call starts, so make it in a call of its own." : "";
  // A mirror's thousand refs have few trees between them.
  return [...new Map(subjects.map((each) => ["tree" in each ? each.tree : each.unknown, each])).values()].flatMap(
    (subject) => {
      if ("unknown" in subject) {
        return [
          `What ${what} would send cannot be known beforehand: ${subject.unknown}. Run the rest first, and then ${what} separately, in a call of its own.`,
        ];
      }
      const gaps = gapsFor(rule, gateInputOf(call, subject, use.ref ?? subject.branch));
      return gaps.length ? [describeGaps(`${what} (stage ${use.stage})`, subject.label, gaps) + order] : [];
    },
  );
}

/** Advice must never get in the way, so without `blocks` a failure is told and not thrown. */
export function objectionsTo(use: StageUse, rule: StageRule, call: Call, blocks: boolean): string[] {
  const what = `\`${printable(excerpt(use.text, MAX_SHOWN))}\``;
  if (blocks) return objections(use, rule, call, what);
  try {
    return objections(use, rule, call, what).map((reason) => `Advice only; this does not stop the call. ${reason}`);
  } catch (error) {
    return [
      `Advice only; this does not stop the call. The evidence for ${what} could not be checked: ${messageOf(error)}.`,
    ];
  }
}
