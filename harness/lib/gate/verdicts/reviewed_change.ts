/**
 * Binds a review to a change. The decision names a commit of the base and the hash of the content that was reviewed on
 * top of it. Later content has the same change if git's own merge of the two with the newer base gives that content.
 */
import { git, runGit } from "#kit/git/process.ts";
import { scratchGit } from "#kit/git/temp_tree.ts";
import { Refusal } from "#kit/util/errors.ts";
import type { Artifact } from "../artifacts.ts";
import { commitOf, isAncestor } from "../change.ts";
import { type Content, contentAt, hashOf, isEvidence } from "../content_hash.ts";
import { type GateInput, planAt } from "../gate_input.ts";
import { type Plan, planHashes } from "../plans.ts";

type Decision = Artifact<"review-decision">;
export type Binding = Pick<Decision, "plan_hash" | "base" | "head"> & { content_hash: string; change_hash: string };

const SCRATCH_AUTHOR = ["-c", "user.name=Riegel", "-c", "user.email=riegel@localhost"];

/** The plan's own files are left to its hash, so that ticking a phase off voids no review. */
const coveredIn = (input: GateInput, plan: Plan | undefined) => (path: string): boolean =>
  !plan || planAt(input, path) !== plan.name;

export function bindingOf(input: GateInput, plan: Plan | undefined): Binding {
  const { content, files } = input;
  return {
    content_hash: hashOf(content),
    change_hash: hashOf(content, coveredIn(input, plan)),
    plan_hash: plan && planHashes(files, plan.name).plan_hash,
    base: input.change()?.since.commit,
    head: commitOf(content.top, content.commit ?? "HEAD"),
  };
}

/** `onto` with the change that leads from `from` to `to`. Undefined when that conflicts in a path that matters. */
function carried(from: Content, to: Content, onto: Content, matters: (path: string) => boolean): Content | undefined {
  const { top, env = scratchGit(top) } = to;
  const commit = ({ tree }: Content, ...parent: string[]): string =>
    git(top, [...SCRATCH_AUTHOR, "commit-tree", "--no-gpg-sign", "-m", "x", ...parent, tree], undefined, env)!.trim();
  const start = commit(from);
  const sides = [onto, to].map((side) => commit(side, "-p", start));
  const args = [
    "-c",
    "merge.renames=true",
    "merge-tree",
    "--write-tree",
    "--name-only",
    "--no-messages",
    "-z",
    ...sides,
  ];
  const { status, stdout } = runGit(top, args, { env });
  const [tree, ...conflicts] = `${stdout ?? ""}`.split("\0").filter(Boolean);
  if ((status !== 0 && status !== 1) || !tree) {
    throw new Refusal("git could not carry the review over to the newer base, which takes git 2.38 or later");
  }
  return conflicts.some((path) => matters(path) && !isEvidence(path)) ? undefined : { ...to, tree, env };
}

/** Why a decision is not about this change, if it is not. */
export function bindingFault(input: GateInput, plan: Plan | undefined, decision: Decision): string | undefined {
  const { content, files } = input;
  const { top } = content;
  const { change_hash, base, head } = decision;
  const other = "is for other content";
  if (!change_hash) return decision.content_hash === hashOf(content) ? undefined : other;
  if (decision.plan_hash !== (plan && planHashes(files, plan.name).plan_hash)) return "is for another text of the plan";
  const covers = coveredIn(input, plan);
  const hash = (each: Content | undefined): string | undefined => each && hashOf(each, covers);
  const isSame = hash(content) === change_hash;
  const change = input.change();
  if (!base || !change?.paths.length || base === change.since.commit) return isSame ? undefined : other;
  if (!isAncestor(top, base, change.base.ref)) {
    return `is for a change on top of ${base.slice(0, 12)}, which ${change.base.name} does not have`;
  }
  const { since } = change;
  if (isSame && head && isAncestor(top, since.commit, head)) return undefined;
  // A rebase leaves the reviewed commit behind, so its content is made again from today's change.
  const then = contentAt(top, base)!;
  const reviewed = isSame ? content : carried(since, content, then, covers);
  // Only the way forward shows a change that undoes what the base has gained meanwhile.
  return hash(reviewed) === change_hash && hash(carried(then, reviewed!, since, covers)) === hash(content)
    ? undefined
    : other;
}
