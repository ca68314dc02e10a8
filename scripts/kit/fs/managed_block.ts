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
  const block = [START, ...lines, END].join(eol);
  const marked = `${START}\\r?\\n[^]*?${END}`;
  if (lines.length === 0) return text.replace(new RegExp(`${marked}\\r?\\n|(?:\\r?\\n)?${marked}$`), "");
  if (new RegExp(marked).test(text)) return text.replace(new RegExp(marked), () => block);
  // A file without a final line end stays without one, so that taking the lines out restores it exactly.
  return text === "" || text.endsWith("\n") ? text + block + eol : text + eol + block;
}
