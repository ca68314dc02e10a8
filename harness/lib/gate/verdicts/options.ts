/** The options and the wording that approvals and review decisions share. */
import type { Context } from "#kit/cli/command.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { UsageError } from "#kit/util/errors.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { mask } from "#kit/util/secrets.ts";

const MAX_RATIONALE_LENGTH = 20_000;
const MAX_QUOTED = 120;

export const because = (rationale?: string): string =>
  rationale ? ` ("${printable(excerpt(rationale, MAX_QUOTED))}")` : "";

export const PLAN_OPTION = { "--plan <name>": "the plan, if it is not the active one" };

export function verdictOptions(verdicts: string[]): Record<string, string> {
  return { "--verdict <verdict>": verdicts.join(", "), "--rationale <text>": "why", ...PLAN_OPTION };
}

export function verdictGiven({ value }: Context, verdicts: string[]): { verdict: string; rationale: string } {
  const verdict = value("verdict")?.trim().toUpperCase();
  const rationale = value("rationale")?.trim();
  if (!verdict) throw new UsageError("--verdict is missing");
  if (!verdicts.includes(verdict)) throw new UsageError(unknownName("verdict", verdict, verdicts));
  if (!rationale) throw new UsageError("--rationale is missing");
  if (rationale.length > MAX_RATIONALE_LENGTH) {
    throw new UsageError(`--rationale is longer than ${MAX_RATIONALE_LENGTH} characters`);
  }
  return { verdict, rationale: mask(rationale) };
}
