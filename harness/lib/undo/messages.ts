/** What the model and the user are told of a loss. */
import type { Call, Verdict } from "#kit/hook.ts";
import { printable } from "#kit/util/quote.ts";
import { listed } from "../losses/at_stake.ts";
import type { LossRecord } from "./records.ts";

export function telling({ id, top, by = "A call", files }: LossRecord, call: Call): Verdict {
  const wiped = files.filter(({ how, hash }) => hash && how !== "changed").map(({ path }) =>
    call.show(`${top}/${path}`)
  );
  const unkept = files.filter((file) => file.unkept).map(({ path }) => call.show(`${top}/${path}`));
  const what = `\`${printable(by)}\` has wiped uncommitted work that it did not name: ${listed(wiped)}. ` +
    `\`${call.riegel(`undo ${id}`)}\` brings it back.${unkept.length ? ` There is no copy of ${listed(unkept)}.` : ""}`;
  return { action: "warn", reason: `${what} Unless that was meant, run it now and tell the user.`, notice: what };
}
