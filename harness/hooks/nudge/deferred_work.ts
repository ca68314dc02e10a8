/** Speaks when the model puts work off, in a TODO or in its closing words, and no backlog hears of it. */
import { nudgeOnce } from "#kit/engine/nudges.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { changesFor, closingWords } from "../../lib/nudges/call_changes.ts";
import { type FileDiff, gaining, isCode, unquoted } from "../../lib/nudges/edit_diff.ts";
import { didSince } from "../../lib/nudges/work_notes.ts";

const CAUSE = "deferred work";
/** "TODO: implement" is a stub, which has a nudge of its own. */
const TODO = /(?:\/\/|#|\/\*|^\*) *(?:TODO|FIXME)\b(?!\W+[Ii]mplement\b)/;
const REFERENCE = /#\d+|\b[A-Z][A-Z\d]*-\d+\b|https?:\/\//;
const PUT_OFF =
  /\b(?:left|leave|leaving|defer(?:red|ring)?|postponed?|saved?)\b[^.\n]{0,80}\b(?:for|to|until|as) (?:later|a (?:later|future|separate|follow-?up)|future work|another (?:PR|session))\b/i;
const BACKLOG = /(?:^|\/)(?:backlog|todo|roadmap|tasks|issues)(?:\/|\.(?:md|txt|ya?ml|json)$)|(?:^|\/)plans\//i;

const isEntry = ({ name, added, removed }: FileDiff): boolean =>
  !isCode(name) && BACKLOG.test(name) && added.length > removed.length;

export const hook = nudge({
  purpose: "Says so when work is deferred without a backlog entry.",
  on: { Stop: ["*"] },
  async judge(call) {
    const changes = await changesFor(call, CAUSE);
    if (
      !changes.length || didSince(call, "backlog") || changes.some(isEntry)
    ) return;
    const todo = gaining(
      changes.filter(({ name }) => isCode(name)),
      (line) => TODO.test(unquoted(line)) && !REFERENCE.test(line),
    );
    const said = closingWords(call).split("\n").some((line) =>
      PUT_OFF.test(line) && !REFERENCE.test(line) && !/\b(?:nothing|no work)\b/i.test(line)
    );
    if (!todo && !said) return;
    const what = todo ? `${call.show(todo.path)} has a new TODO` : "You have put work off";
    return nudgeOnce(
      call,
      CAUSE,
      `${what}, and no backlog entry goes with it. Add it to the project's backlog, or ask the user where it belongs.`,
    );
  },
});

runIfMain(import.meta, hook);
