/** A disagreement between what is declared and what is done, as a candidate finding. */
import { escapeRegExp, plural } from "#kit/util/text.ts";
import type { Candidate, Edit } from "../audit/candidates.ts";

export interface SourceLine {
  file: string;
  line: number;
}

export interface Drift extends Pick<Candidate, "severity" | "title" | "anchor" | "recheck" | "cause" | "fix"> {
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

/** The new name, where exactly one documented parameter is gone and exactly one other is undocumented. */
export function renamed(documented: string[], taken: string[]): string | undefined {
  const [gone, added] = [
    documented.filter((name) => !taken.includes(name)),
    taken.filter((name) => !documented.includes(name)),
  ];
  return gone.length === 1 && added.length === 1 && documented.indexOf(gone[0]) === taken.indexOf(added[0])
    ? added[0]
    : undefined;
}

/** Replaces a parameter's name on its line of a docstring or a doc comment. */
export function renaming(text: string, line: number, from: string, to: string): Edit[] | undefined {
  const lines = text.split("\n", line);
  const lead = new RegExp(
    `^(?:.*@\\w+\\s+(?:\\{.*\\}\\s*)?\\[?|.*:\\w+ (?:[^:]* )?|\\s*(?:\\w+, )*)(?=${escapeRegExp(from)}\\b)`,
  ).exec(lines.pop()!)?.[0];
  const start = lines.reduce((sum, { length }) => sum + length + 1, lead?.length ?? 0);
  return lead === undefined ? undefined : [{ start, end: start + from.length, text: to }];
}

export function addTo<T>(map: Map<string, T[]>, key: string, value: T): void {
  if (!map.get(key)?.push(value)) map.set(key, [value]);
}
