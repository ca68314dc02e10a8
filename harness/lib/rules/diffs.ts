/** The files of a commit, a branch or a session that fall under a rule. */
import { isInside } from "#kit/fs/real_path.ts";
import type { Call } from "#kit/hook.ts";
import { installs } from "#kit/project/installs.ts";
import { layoutAt } from "#kit/project/layout.ts";
import { isInstalledAt } from "#kit/project/project.ts";
import { relative } from "#kit/util/path.ts";
import { type ChangeSet, MAX_FILE_BYTES } from "../changes/file_change.ts";
import { ARTIFACT } from "../gate/artifact_files.ts";
import { fileOutcome } from "./file_conditions.ts";
import { type Outcome, unfit } from "./findings.ts";
import { wasLetThrough } from "./observing.ts";
import { placesOf } from "./places.ts";
import type { Rule } from "./rules.ts";

export const DRAFT = "rules.draft.jsonc";

/** Riegel's own files, and the verdicts on a plan, are no part of the work that rules are about. */
export function isContent(path: string, root: string): boolean {
  const name = relative(root, path);
  return !isInside(path, layoutAt(root)[installs.away && !isInstalledAt(root) ? "settings" : "code"]) &&
    name !== DRAFT && !ARTIFACT.test(/^plans\/(.*)/.exec(name)?.[1] ?? "");
}

export interface DiffHit {
  path: string;
  why?: string;
  /** Its text would decide, and is not known. */
  isUnknown?: boolean;
}

/** The files that fit all of the rule's conditions, or else the key that came nearest to fitting. */
export async function hitsIn(rule: Rule, { files, root }: ChangeSet, call: Call): Promise<DiffHit[] | keyof Rule> {
  const places = placesOf(call);
  const patterns = rule.changed ?? rule.path ?? ".";
  const hits: DiffHit[] = [];
  let nearest: keyof Rule = rule.path ? "path" : "changed";
  for (const file of files.filter(({ path }) => isContent(path, root) && places.include(patterns, path))) {
    const outcome = await fileOutcome(rule, file, places);
    if ("unfit" in outcome) nearest = outcome.unfit;
    else hits.push({ path: file.path, ...outcome });
  }
  return hits.length ? hits : nearest;
}

/** A rule on what is written, applied to a diff. `whose` is such as "this commit". */
export async function recheck(rule: Rule, changes: ChangeSet, call: Call, whose: string): Promise<Outcome> {
  const found = await hitsIn(rule, changes, call);
  if (typeof found === "string") return unfit(rule, found);
  const written = call.changes.map(({ path }) => path);
  // What the call itself writes has been judged as a write, and is looked at again at the stop.
  const hits = found.filter(({ path, isUnknown }) =>
    !wasLetThrough(call, rule, path) && !(isUnknown && written.some((each) => isInside(path, each)))
  );
  const hit = hits.find(({ isUnknown }) => !isUnknown) ?? hits[0];
  if (!hit) return { missed: "its matches were let through earlier in this session" };
  const others = hits.filter(({ isUnknown }) => !isUnknown).length - 1;
  const why = hit.isUnknown ? `the file is over ${MAX_FILE_BYTES / 2 ** 20} MB or cannot be read` : hit.why;
  return {
    what: `The change to ${call.show(hit.path)}${others > 0 ? ` and ${others} more` : ""} in ${whose}`,
    why,
    paths: hits.map(({ path }) => path),
    isUnchecked: hit.isUnknown,
  };
}
