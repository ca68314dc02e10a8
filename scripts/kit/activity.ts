/**
 * What guards need in order to work with the shell reader's findings.
 *
 * ```ts
 * describeRun({ program: "git", args: ["reset", "--hard"] }); // "`git reset --hard`"
 * ```
 */
import { type Run, shown } from "./shell/model.ts";
import { excerpt, printable, shellLine } from "./util/quote.ts";

export { type Access, isKnown, MKTEMP, type Run, type Shell, shown, UNSET } from "./shell/model.ts";
export { type Options, parseOptions } from "./shell/options.ts";
export { TooComplex } from "./shell/model.ts";
export { matcher } from "./globs/shell_patterns.ts";

const MAX_QUOTED = 160;

export function describeRun({ program, args }: Pick<Run, "program" | "args">): string {
  const words = [program, ...args].slice(0, MAX_QUOTED).map(shown);
  // Masked word by word first: quoting would put backslashes inside what masking looks for.
  return `\`${printable(excerpt(shellLine(words.map((word) => excerpt(word, MAX_QUOTED))), MAX_QUOTED))}\``;
}
