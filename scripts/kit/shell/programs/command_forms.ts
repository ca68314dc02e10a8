/**
 * Looks a run up in tables of command forms, whose syntax `shipping/tool.ts` describes.
 *
 * ```ts
 * const [run] = readShell("pip -q install x", { cwd, env }).runs;
 * formOf(run, [{ "pip pip3": { forms: "install|uninstall" } }]); // ["install"]
 * ```
 */
import type { Run } from "../model.ts";
import { parseOptions } from "../options.ts";
import { among, stagesOf, type Tool } from "./shipping/tool.ts";

export interface Forms extends Pick<Tool, "valued" | "dry" | "except"> {
  forms: string;
  /** The program also matches when it has no operand, as plain `yarn` installs. */
  bare?: boolean;
}

/** Keys are program names, several to a key when separated by spaces. */
export type FormTable = Record<string, Forms>;

/** The operands that make the run one of the listed forms. A dry run or a request for help is none. */
export function formOf(run: Run, tables: FormTable[]): string[] | undefined {
  const unversioned = run.program.replace(/-?[\d.]+$|\.(?:[cm]?js|phar|cmd)$/, "");
  const entry = tables.flatMap((table) => Object.entries(table))
    .find(([names]) => among(names, run.program) || among(names, unversioned))?.[1];
  if (!entry) return undefined;
  const isBare = entry.bare && parseOptions(run.args, entry.valued).operands.length === 0;
  return stagesOf(run, { ...entry, ship: isBare ? "$" : entry.forms })[0]?.words;
}
