/** A mutant as a change to a file's text. */
import type { Mutant } from "./formats.ts";

const MAX_DIFF_LINES = 30;
const MAX_LINE_LENGTH = 400;

type Edit = Mutant["edit"];

export const spliced = (source: string, { start, end, replacement }: Edit): string =>
  source.slice(0, start) + replacement + source.slice(end);

function marked(sign: string, text: string): string[] {
  const lines = text.split(/\r?\n/).map((line) =>
    sign + (line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line)
  );
  const more = lines.length - MAX_DIFF_LINES;
  return more > 0 ? [...lines.slice(0, MAX_DIFF_LINES), `${sign}… ${more} more lines`] : lines;
}

export function diffOf(source: string, { start, end, replacement }: Edit): string {
  const before = source.slice(source.lastIndexOf("\n", start - 1) + 1, start).replace(/^\ufeff/, "");
  const lineEnd = source.indexOf("\n", end);
  const after = source.slice(end, lineEnd < 0 ? undefined : lineEnd).replace(/\r$/, "");
  return [...marked("-", before + source.slice(start, end) + after), ...marked("+", before + replacement + after)]
    .join("\n");
}
