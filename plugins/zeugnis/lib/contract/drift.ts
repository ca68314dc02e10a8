/** A disagreement between what is declared and what is done, as a candidate finding. */
import { plural } from "#kit/util/text.ts";
import type { Candidate } from "../audit/audit.ts";

export interface SourceLine {
  file: string;
  line: number;
}

export interface Drift extends Pick<Candidate, "severity" | "title" | "anchor" | "recheck"> {
  category: "type-mismatch" | "signature-drift" | "docstring-drift" | "schema-drift";
  declared: SourceLine;
  actual: SourceLine;
}

/** `evidence` is the side that most likely has to change, since a fix may edit only that file. */
export function drift({ declared, actual, ...rest }: Drift, evidence: "declared" | "actual"): Candidate {
  const { file, line } = evidence === "declared" ? declared : actual;
  const fields = {
    declaredLocation: `${declared.file}:${declared.line}`,
    actualUsageLocation: `${actual.file}:${actual.line}`,
  };
  return { ...rest, file, line, fields };
}

export const counted = (count: number): string => plural(count, "argument");

/** A leading underscore only marks a parameter as unused. */
export const plainName = (name: string): string => name.replace(/^[_*]+/, "");

export function cached<T>(make: (key: string) => T): (key: string) => T {
  const made = new Map<string, T>();
  return (key) => (made.has(key) ? made : made.set(key, make(key))).get(key)!;
}

export function addTo<T>(map: Map<string, T[]>, key: string, value: T): void {
  if (!map.get(key)?.push(value)) map.set(key, [value]);
}
