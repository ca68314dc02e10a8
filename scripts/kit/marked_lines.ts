/**
 * Riegel's own lines in someone else's ignore file, between two comments by which they are found again.
 *
 * ```ts
 * withMarkedLines("dist\n", ["/harness/"]); // and withMarkedLines(text, []) takes them out
 * ```
 */

const START = "# Riegel: start";
const END = "# Riegel: end";

export function withMarkedLines(text: string, lines: string[]): string {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const block = lines.length ? [START, ...lines, END, ""].join(eol) : "";
  const found = new RegExp(`${START}\\r?\\n[^]*?${END}(?:\\r?\\n)?`);
  if (found.test(text)) return text.replace(found, () => block);
  return text + (block && text && !text.endsWith("\n") ? eol : "") + block;
}
