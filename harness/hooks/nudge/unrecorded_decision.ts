/** Speaks when the model reports a choice between alternatives, or swaps a dependency, and nothing records why. */
import { nudgeOnce } from "#kit/engine/nudges.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { changesFor, closingWords } from "../../lib/nudges/call_changes.ts";
import type { FileDiff } from "../../lib/nudges/edit_diff.ts";
import { didSince } from "../../lib/nudges/work_notes.ts";

const CAUSE = "decision";
const CHOICE =
  /\b(?:I|we)(?:'ve| have)? (?:chose|chosen|decided|opted|went with|settled on|picked)\b[^.\n]{1,160}\b(?:over|instead of|rather than)\b/i;
const REGISTER = /(?:^|\/)(?:adrs?|decisions?)(?:\/|\.\w+$)|(?:^|\/)plans\/[^/]+\/plan\.md$/i;

const isEntry = ({ name, added, removed }: FileDiff): boolean => REGISTER.test(name) && added.length > removed.length;

export const hook = nudge({
  purpose: "Says so when a decision is made and not recorded.",
  on: { Stop: ["*"] },
  async judge(call) {
    const changes = await changesFor(call, CAUSE);
    if (!changes.length || didSince(call, "decide") || changes.some(isEntry)) return;
    const { dependenciesOf } = await import("../../lib/nudges/manifest_diff.ts");
    const swap = changes.map(dependenciesOf).find((each) => each?.added.length && each.dropped.length);
    if (!swap && !CHOICE.test(closingWords(call))) return;
    const what = swap ? `${swap.dropped[0]} has gone and ${swap.added[0]} has come` : "You chose between alternatives";
    return nudgeOnce(
      call,
      CAUSE,
      `${what}, and nothing records why. If it will matter later, run \`${call.riegel('decide "<what, and why>"')}\`.`,
    );
  },
});

runIfMain(import.meta, hook);
