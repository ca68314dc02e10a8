/** Speaks of a stub that is still in new code when the model stops. In the middle of the work a stub is no fault. */
import { nudgeOnce } from "#kit/engine/nudges.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { changesFor } from "../../lib/nudges/call_changes.ts";
import { gaining, isCode, isTest, unquoted } from "../../lib/nudges/edit_diff.ts";

const CAUSE = "stub";
const THROWS =
  /^(?:throw new \w+|panic|raise \w+)\(\s*f?["'`](?:todo|stub|(?:not |un)implemented\W*["'`]|[^"'`]*not (?:yet implemented|implemented yet))/i;
const MARKS =
  /\b(?:todo!|unimplemented!)\(\)|^(?:.*= |return )?TODO\(|throw new NotImplementedException\(\)|(?:\/\/|#|\/\*) *(?:(?:TODO|FIXME)\W+[Ii]mplement\b|\.\.\. *(?:rest of|existing code)|(?:[Yy]our code|[Ii]mplementation) goes here)/;

export const hook = nudge({
  purpose: "Says so when the model stops with a stub left in new code.",
  on: { Stop: ["*"] },
  async judge(call) {
    const code = (await changesFor(call, CAUSE)).filter(({ name }) => isCode(name) && !isTest(name));
    const stub = gaining(
      code,
      (line) => THROWS.test(line.replace(/^.*?\{ *(?=throw|panic)/, "")) || MARKS.test(unquoted(line)),
    );
    return stub &&
      nudgeOnce(
        call,
        CAUSE,
        `${call.show(stub.path)} has a new stub. Finish it, or tell the user that this part does not work yet.`,
      );
  },
});

runIfMain(import.meta, hook);
