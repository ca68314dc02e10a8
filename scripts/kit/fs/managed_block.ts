/**
 * Riegel's own lines in someone else's ignore file, between two comments by which they are found again.
 *
 * ```ts
 * withMarkedLines("dist\n", ["/harness/"]); // and withMarkedLines(text, []) takes them out
 * ```
 */

export function withMarkedLines(text: string, lines: string[], label = "Riegel"): string {
  const [start, end] = [`# ${label}: start`, `# ${label}: end`];
  const literal = (line: string): string => line.replace(/[^\w ]/g, "\\$&");
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const block = [start, ...lines, end].join(eol);
  const marked = `${literal(start)}\\r?\\n[^]*?${literal(end)}`;
  if (lines.length === 0) return text.replace(new RegExp(`${marked}\\r?\\n|(?:\\r?\\n)?${marked}$`), "");
  if (new RegExp(marked).test(text)) return text.replace(new RegExp(marked), () => block);
  // A file without a final line end stays without one, so that taking the lines out restores it exactly.
  return text === "" || text.endsWith("\n") ? text + block + eol : text + eol + block;
}
