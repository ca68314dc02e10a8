/** Puts a command's runs to families of rules. */
import { describeRun, isKnown, shown } from "#kit/activity.ts";
import { ask, type Call, deny, firstOf, type Verdict, warn } from "#kit/hook.ts";
import { settingsPath } from "#kit/project/layout.ts";
import { readingOf } from "#kit/shell/programs/shipping/tool.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import type { Family, Finding, Loss, Use } from "./family.ts";
import { isAmong, nameOf, type PlacedRun } from "./runs.ts";
import { packSettings } from "./settings.ts";
import { type Aim, aimOf, standingOf } from "./targets.ts";

const MAX_NAME = 80;

export interface Judging {
  /** What is in memory, in a temp folder or named as a test's own passes. */
  trustsNames?: boolean;
  /** What a rule answers for a target that is neither scratch nor production. */
  answer?: typeof ask;
}

export const named = (text: string): string => printable(excerpt(shown(text), MAX_NAME));

/** Nothing for scratch, a denial for production, and otherwise a question. */
export function verdictOn(
  subject: string,
  { rule, what, instead }: Pick<Loss, "rule" | "what" | "instead">,
  aim: Aim,
  call: Call,
  { trustsNames = false, answer = ask }: Judging,
): Verdict | undefined {
  const standing = standingOf(aim, call, trustsNames);
  if (standing === "scratch") return undefined;
  if (!standing) return answer(`${subject} ${what}`, instead, { id: rule });
  const why = `${settingsPath(packSettings.name)} lists ${named(standing.production)} as production`;
  return deny(`${subject} ${what}, and ${why}`, `Leave that to the user. ${instead}`, { id: rule });
}

/** What the same command has made holds nobody's data. */
function isOwnMaking({ run, runs }: Use, objects: string[]): boolean {
  const makers = runs.slice(0, runs.findIndex((each) => each.run === run)).map((each) => each.run)
    .filter(({ program, args }) => program === "createdb" || (program === run.program && args.includes("create")));
  return objects.length > 0 && objects.every((name) => isKnown(name) && makers.some(({ args }) => args.includes(name)));
}

function findingOf(loss: Loss, use: Use): Finding | undefined {
  const matched = use.match(loss.forms);
  if (!matched) {
    const found = loss.find?.(use);
    return found === true ? {} : found || undefined;
  }
  const { operands, mayBeValue } = use.words;
  const objects = matched.rest.filter((word) => !mayBeValue(operands.indexOf(word)) && !word.includes("="));
  return { objects, ignores: matched.words };
}

export function whereOf({ place }: Pick<PlacedRun, "place">): string {
  return place ? ` ${place.kind === "host" ? "on" : "in"} ${named(place.name)}` : "";
}

/** `due` are those of `runs` that the family may concern. */
export function judgeRuns(
  family: Family,
  due: PlacedRun[],
  runs: PlacedRun[],
  call: Call,
  how: Judging = {},
): Verdict[] {
  return due.flatMap((placed) => {
    const { run } = placed;
    const verdicts = family.filter(({ programs }) => isAmong(programs, nameOf(run))).map((loss) => {
      const reading = readingOf(run, loss);
      const use = reading && { ...placed, ...reading, call, runs };
      const found = use && findingOf(loss, use);
      if (!found) return undefined;
      const { objects = [], ignores = [], what = loss.what, rule = loss.rule } = found;
      if (isOwnMaking(use, objects)) return undefined;
      const subject = describeRun(run) + whereOf(placed);
      const judging = found.isUnchecked ? { ...how, answer: warn } : how;
      return verdictOn(subject, { rule, what, instead: loss.instead }, aimOf(placed, objects, ignores), call, judging);
    });
    return firstOf(verdicts) ?? [];
  });
}
