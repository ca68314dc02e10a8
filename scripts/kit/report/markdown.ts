/**
 * Markdown in which users' text stays text.
 *
 * ```ts
 * mdTable(["name"], [["a|b"]]);
 * ```
 */
import { printable } from "../util/quote.ts";

/** One line with no markup of its own, fit for a table's cell. */
export function mdText(text: string): string {
  return printable(text.replace(/\s+/g, " ")).replace(/[\\`*[\]<>|~&#]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&");
}

export function mdTable(heads: string[], rows: (string | number)[][]): string {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  return [
    line(heads),
    line(heads.map(() => "---")),
    ...rows.map((cells) => line(cells.map((cell) => mdText(`${cell}`)))),
  ].join("\n");
}
