/** Speaks of a test that is switched off without a condition, and of assertions taken out of tests that remain. */
import { nudgeOnce } from "#kit/engine/nudges.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { changesFor } from "../../lib/nudges/call_changes.ts";
import { type FileDiff, gaining, isCode, isTest, unquoted } from "../../lib/nudges/edit_diff.ts";

const SKIP =
  /^(?:(?:it|test|describe|suite|context|Deno\.test)\.(?:skip|only|ignore)(?:\.each)?\((?:""|$)|(?:x(?:it|test|describe)|f(?:it|describe))[( ]""|@(?:pytest\.mark|unittest)\.skip\b|#\[ignore\b|@(?:Disabled|Ignore)\b|t\.Skip(?:Now)?\(\))/;
const ASSERTION =
  /^(?:await |return )?(?:(?:self\.|t\.)?assert|expect\b|require\.[A-Z]|Assert\.|with (?:pytest\.raises|self\.assert)|t\.(?:Error|Fatal|equal|ok|same))/;
const CASE = /^(?:(?:it|test|Deno\.test|t\.test)\b[.( ]|(?:async )?def |func |function |#\[test\]|@Test\b)/;

const count = (lines: string[], pattern: RegExp): number => lines.filter((line) => pattern.test(line)).length;
const lost = ({ added, removed }: FileDiff, pattern: RegExp): number => count(removed, pattern) - count(added, pattern);

export const hook = nudge({
  purpose: "Says so when a test is skipped or an assertion is removed.",
  on: { PostToolUse: ["write"], Stop: ["*"] },
  isForeseeable: true,
  async judge(call) {
    const tests = (await changesFor(call)).filter(({ name }) => (isTest(name) || name.endsWith(".rs")) && isCode(name));
    const skipping = gaining(tests, (line) => SKIP.test(unquoted(line)));
    // An assertion may be on its way to another place, so only the whole session's balance counts.
    const kept = call.event === "Stop"
      ? tests.filter((change) => change.after !== undefined && lost(change, CASE) <= 0)
      : [];
    const thinned = kept.reduce((sum, change) => sum + lost(change, ASSERTION), 0) > 0 &&
      kept.find((change) => lost(change, ASSERTION) > 0);
    return [
      skipping &&
      nudgeOnce(
        call,
        "skipped test",
        `${call.show(skipping.path)} now skips tests. Make them run again, or tell the user which are off and why.`,
      ),
      thinned &&
      nudgeOnce(
        call,
        "removed assertion",
        `${
          call.show(thinned.path)
        } has lost assertions while its tests remain. Put them back, or tell the user why they no longer hold.`,
      ),
    ].filter((verdict) => !!verdict);
  },
});

runIfMain(import.meta, hook);
