/** The shape of a family of rules. Riegel's own are in `../families/`, and a team's packs are turned into it. */
import type { Call } from "#kit/hook.ts";
import type { Reading } from "#kit/shell/programs/shipping/tool.ts";
import type { PlacedRun } from "./runs.ts";

export interface Use extends PlacedRun, Reading {
  call: Call;
  /** All runs of the command. */
  runs: PlacedRun[];
}

/** What `find` may say beyond its row. */
export interface Finding {
  what?: string;
  rule?: string;
  /** The things that would go, where the command names them. It passes only if each is scratch. */
  objects?: string[];
  /** The arguments that are code or files, and so say nothing about the target. */
  ignores?: string[];
  /** Nothing was found, but part of it could not be read. */
  isUnchecked?: boolean;
}

export interface Loss {
  /** The id of one of the guard's rules. */
  rule: string;
  /** Separated by spaces, and spelled as `nameOf` gives them. */
  programs: string;
  /** These four are in the syntax of the kit's `shipping/tool.ts`. */
  forms?: string;
  valued?: string;
  dry?: string;
  except?: string;
  /** For what forms cannot express. */
  find?(use: Use): Finding | boolean | undefined;
  /** The reason goes on from the command with `what`, and ends with `instead`, which says how to look first. */
  what: string;
  instead: string;
}

export type Family = Loss[];

/** Rows that differ only in their programs and forms. */
export function rows(shared: Omit<Loss, "programs">, forms: Record<string, string | Partial<Loss>>): Family {
  return Object.entries(forms).map(([programs, own]) => ({
    ...shared,
    programs,
    ...typeof own === "string" ? { forms: own } : own,
  }));
}
