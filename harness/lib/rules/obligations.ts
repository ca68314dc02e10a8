/** The part of a rule that asks git and the ledger. It is loaded only once the rest of a rule has matched. */
import type { Run } from "#kit/activity.ts";
import type { StageUse } from "#kit/engine/shipping_stages.ts";
import { someOf } from "#kit/evidence/ask_runs.ts";
import { filesAt, writtenBetween } from "#kit/evidence/call_order.ts";
import { takeSnapshot } from "#kit/evidence/snapshots.ts";
import { exists } from "#kit/fs/files.ts";
import type { Call } from "#kit/hook.ts";
import { once } from "#kit/util/lazy.ts";
import { join } from "#kit/util/path.ts";
import { rootIn, workTreeAround } from "../changes/bases.ts";
import type { ChangeSet, FileChange } from "../changes/file_change.ts";
import { sessionChanges } from "../changes/session_changes.ts";
import { stageChanges } from "../changes/stage_changes.ts";
import { hitsIn, recheck } from "./diffs.ts";
import { type Finding, type Outcome, unfit, weightiest } from "./findings.ts";
import { lackOf, type Occasion } from "./needs.ts";
import { isAboutFiles, type Rule } from "./rules.ts";

const known = new WeakMap<Call | StageUse, ChangeSet[]>();

function cached(owner: Call | StageUse, make: () => ChangeSet[]): ChangeSet[] {
  if (!known.has(owner)) known.set(owner, make());
  return known.get(owner)!;
}

function withNeeds(rule: Rule, call: Call, finding: Finding, occasion: Occasion): Outcome {
  if (!rule.needs) return finding;
  const lack = lackOf(rule, call, occasion);
  if (!lack) return { missed: "what it needs is there" };
  return { ...finding, ...lack, why: finding.why ? `${finding.why}, and ${lack.why}` : lack.why };
}

/** `always`: only if something has changed, even where the rule names no files. */
export async function onChanges(
  rule: Rule,
  call: Call,
  changes: ChangeSet,
  finding: Finding,
  at?: Run,
  always = false,
): Promise<Outcome> {
  if (!isAboutFiles(rule) && !always) {
    return withNeeds(rule, call, finding, { paths: changes.files.map(({ path }) => path), changes, at });
  }
  const hits = await hitsIn(rule, changes, call);
  if (typeof hits === "string") return unfit(rule, hits);
  const paths = hits.map(({ path }) => path);
  const why = `${someOf(paths.map((path) => call.show(path)))} ${paths.length > 1 ? "have" : "has"} changed`;
  const isUnchecked = !rule.needs && hits.every(({ isUnknown }) => isUnknown);
  return withNeeds(rule, call, { ...finding, why: finding.why ?? why, paths, isUnchecked }, { paths, changes, at });
}

function stageSets(call: Call, use: StageUse): ChangeSet[] | undefined {
  const top = workTreeAround(call.project, use.cwd);
  return top === undefined ? undefined : cached(use, () => stageChanges(call, use, top));
}

const NOWHERE = { why: "the repository that it works in cannot be known", isUnchecked: true };

export async function atStage(rule: Rule, call: Call, use: StageUse, finding: Finding): Promise<Outcome> {
  const sets = stageSets(call, use);
  if (!sets) {
    return isAboutFiles(rule) ? { ...finding, ...NOWHERE } : withNeeds(rule, call, finding, { paths: [], at: use.run });
  }
  const outcomes = await Promise.all(sets.map((changes) => onChanges(rule, call, changes, finding, use.run)));
  return weightiest([{ missed: "it sends nothing" }, ...outcomes]);
}

export async function inCommit(rule: Rule, call: Call, use: StageUse): Promise<Outcome> {
  const [changes] = stageSets(call, use) ?? [];
  return changes ? await recheck(rule, changes, call, "this commit") : { what: "This commit", ...NOWHERE };
}

/** What the session has changed in the run's work tree, up to the run. */
function changesBefore(call: Call, top: string, at?: Run): ChangeSet {
  const workTree = once(() => takeSnapshot(top));
  const changes = cached(call, () => sessionChanges(call)).find((set) => set.top === top) ??
    { top, root: rootIn(call.project, top), files: [], target: workTree, workTree };
  const written = (at ? filesAt(top, writtenBetween(call, undefined, at, "named")) : []).map((name) => join(top, name))
    .map((path): FileChange => ({
      path,
      status: exists(path) ? "existing" : "new",
      isInNewFolder: () => false,
      texts: () => undefined,
    }));
  return { ...changes, files: [...changes.files, ...written] };
}

export async function atCall(rule: Rule, call: Call, finding: Finding, at?: Run): Promise<Outcome> {
  if (!rule.changed) return withNeeds(rule, call, finding, { paths: finding.paths ?? [], at });
  const top = workTreeAround(call.project, at?.cwd ?? call.cwd);
  return top ? await onChanges(rule, call, changesBefore(call, top, at), finding, at) : unfit(rule, "changed");
}
