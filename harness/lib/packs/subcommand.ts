/** What a program that no table lists is told to do, going by its first words. */
import type { Run } from "#kit/activity.ts";
import { plainWords } from "#kit/shell/command_match.ts";
import type { PlacedRun } from "./runs.ts";

const MAX_OPERANDS = 4;
/** Their operands name a page, a file, a test or a package. */
const TAKES_NAMES =
  /^(?:git|man|tldr|info|code|open|go|pip\d*|uvx?|poetry|conda|composer|claude|codex|gemini|ssh|jest|mocha|rspec|.*test)$/;
/** What follows one of these is a name or a text, and what follows a local group is the tool's own setting. */
const ENDS =
  /(?:^| )(?:test|run|exec|help|docs?|search|find|grep|list|ls|add|install|new|make|g|scaffold|set|config|cache|state)(?: .*)?$/;

/** In lower case, with a space for each joint: `apps:destroy`, `destroy-model` and `DeleteInstance` are two words. */
export function subcommandOf(run: Run, runs: PlacedRun[]): string {
  if (run.effect !== "opaque" || TAKES_NAMES.test(run.program) || runs.some((each) => each.run.parent === run)) {
    return "";
  }
  const { operands, mayBeValue } = plainWords(run.args);
  return operands.filter((_, at) => !mayBeValue(at) || /^(?:delete|destroy)$/.test(operands[at])).slice(0, MAX_OPERANDS)
    .map((word) => /^[a-z][a-z\d:-]*$/i.test(word) ? word.replace(/[:-]|(?<=[a-z])(?=[A-Z])/g, " ") : "?")
    .join(" ").toLowerCase().replace(ENDS, "");
}
