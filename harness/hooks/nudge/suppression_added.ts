/** Speaks of a new lint or type suppression that gives no reason. Tests often need one, and are left alone. */
import { nudgeOnce } from "#kit/engine/nudges.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { changesFor } from "../../lib/nudges/call_changes.ts";
import { gaining, isCode, isTest, unquoted } from "../../lib/nudges/edit_diff.ts";

const CAUSE = "suppression";
const SUPPRESSION =
  /(?:\/\/|\/\*|#) *(?:@ts-(?:ignore|nocheck|expect-error)|(?:eslint|oxlint)-disable|deno-lint-ignore|type: *ignore|pyright: *ignore|noqa|nosec|pylint: *disable|nolint|NOLINT|rubocop:disable)\b(.*)|^(?:#!?\[allow|@SuppressWarnings)\((.*)/;
/** Compiling the pattern costs every edit more than all else here, so a plain search comes first. */
const HINTS = ["@ts-", "disable", "ignore", "noqa", "nosec", "nolint", "NOLINT", "[allow", "@Suppress"];
const REASON = /(?:--|\/\/|#|reason *=|\s-) *\S+ \S|(?:^:?|\s)[A-Za-z']+ [a-z']+ [a-z']+/;

function suppresses(line: string): boolean {
  const found = HINTS.some((hint) => line.includes(hint)) && SUPPRESSION.exec(unquoted(line));
  return !!found && !REASON.test(found[1] ?? found[2]);
}

export const hook = nudge({
  purpose: "Says so when a lint or type suppression is added without a reason.",
  on: { PostToolUse: ["write"], Stop: ["*"] },
  isForeseeable: true,
  async judge(call) {
    const code = (await changesFor(call, CAUSE)).filter(({ name }) => isCode(name) && !isTest(name));
    const change = gaining(code, suppresses);
    return change &&
      nudgeOnce(
        call,
        CAUSE,
        `${
          call.show(change.path)
        } has a new lint or type suppression. Fix what was reported, or give the reason on that line.`,
      );
  },
});

runIfMain(import.meta, hook);
