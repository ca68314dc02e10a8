/** What a commit would record, and what a branch adds to its base for a push or a later stage. */
import { isKnown, matcher, parseOptions, type Shell } from "#kit/activity.ts";
import type { StageUse } from "#kit/engine/shipping_stages.ts";
import { filesAt, writtenBetween } from "#kit/evidence/call_order.ts";
import { snapshotOf, takeSnapshot, treeOf } from "#kit/evidence/snapshots.ts";
import { exists } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { type GitCall, gitCalls } from "#kit/git.ts";
import { git, type GitEnv } from "#kit/git/process.ts";
import { currentBranch, findRepository } from "#kit/git/repository.ts";
import { workTreeId } from "#kit/git/temp_tree.ts";
import type { Call } from "#kit/hook.ts";
import { once } from "#kit/util/lazy.ts";
import { dirname, join, resolve } from "#kit/util/path.ts";
import { subjectsOf } from "../gate/shipped_trees.ts";
import { baseNamed, rootIn } from "./bases.ts";
import type { ChangeSet, FileChange } from "./file_change.ts";
import { treeChanges } from "./tree_changes.ts";

const commitOf = (top: string, revision: string): string | undefined =>
  git(top, ["rev-parse", "-q", "--verify", "--end-of-options", `${revision}^{commit}`])?.trim();

/** The call as if only its git commands ran. What the rest writes is added apart. */
function gitOnly(call: Call): Call {
  const shell: Shell = {
    runs: call.shell.runs.filter(({ program }) => /^(?:git|gh|glab)$/.test(program)),
    accesses: [],
    unknown: [],
  };
  return Object.create(call, { shell: { value: shell } });
}

/** Where the branch left its base. Undefined where there is none, as before the first push. */
function forkPoint(top: string, tip: string, use: StageUse, call: Call): string | undefined {
  const named = use.stage === "pr"
    ? use.run
      ? parseOptions(use.run.args, "-B --base --target-branch").value("-B", "--base", "--target-branch")
      : call.input.base
    : undefined;
  const own = tip === "HEAD" ? currentBranch(findRepository(top)!) : tip;
  const base = baseNamed(top, typeof named === "string" && isKnown(named) ? named : undefined, own);
  return base && git(top, ["merge-base", "--end-of-options", base, tip])?.trim();
}

/** Whether one of the git commands stages or commits the path. */
function isTaken(path: string, calls: GitCall[], isTracked: boolean): boolean {
  return calls.some(({ verb, operands, cwd, has }) =>
    operands.some((operand) =>
      !isKnown(operand) || isInside(path, resolve(cwd, operand)) || matcher(resolve(cwd, operand))(path)
    ) ||
    (verb === "add" ? !operands.length && (has("-A", "--all") || isTracked) : isTracked && has("-a", "--all"))
  );
}

/** The files that the call itself changes on the way to the stage, and that get there. Their text is not known yet. */
function writtenOnTheWay(call: Call, use: StageUse, top: string): FileChange[] {
  if (!use.run) return [];
  const { runs } = call.shell;
  const calls = gitCalls({ ...call.shell, runs: runs.slice(0, runs.indexOf(use.run) + 1) })
    .filter(({ verb }) => verb === "add" || verb === "commit");
  const takesAll = use.stage === "ship" || use.stage === "deploy";
  if (!takesAll && !calls.some(({ verb }) => verb === "commit")) return [];
  // What a pull or a switch brings is not the commit's.
  const names = filesAt(top, writtenBetween(call, undefined, use.run, "named"));
  const tracked = new Set(names.length ? git(top, ["ls-files", "-z"])?.split("\0") : []);
  return names.filter((name) => takesAll || isTaken(join(top, name), calls, tracked.has(name))).map((name) => {
    const path = join(top, name);
    const isDeleted = call.changes.findLast((change) => isInside(path, change.path))?.kind === "delete";
    const status = isDeleted ? "deleted" : tracked.has(name) ? "existing" : "new";
    return { path, status, isInNewFolder: () => !exists(dirname(path)), texts: () => undefined };
  });
}

function changesOf(
  call: Call,
  use: StageUse,
  top: string,
  sent: { tree: string; env?: GitEnv; label?: string },
): ChangeSet {
  const tip = sent.label && commitOf(top, sent.label) ? sent.label : "HEAD";
  const base = use.stage !== "commit" ? forkPoint(top, tip, use, call) : use.git?.has("--amend") ? "HEAD^" : "HEAD";
  let files = treeChanges(top, treeOf(top, base), sent.tree, sent.env);
  if (use.stage === "commit" && commitOf(top, "MERGE_HEAD")) {
    // What the other side of a merge brings is not this commit's work.
    const own = new Map(
      treeChanges(top, treeOf(top, "MERGE_HEAD"), sent.tree, sent.env).map((file) => [file.path, file]),
    );
    files = files.filter(({ path }) => own.has(path));
  }
  const written = writtenOnTheWay(call, use, top).filter(({ path }) => !files.some((file) => file.path === path));
  return {
    top,
    root: rootIn(call.project, top),
    files: [...files, ...written],
    target: once(() => snapshotOf(top, sent)),
    workTree: once(() => takeSnapshot(top)),
  };
}

/** One for each thing that is sent. Where git cannot foresee it, the work tree stands in. */
export function stageChanges(call: Call, use: StageUse, top: string): ChangeSet[] {
  const plain = gitOnly(call);
  const run = use.run && plain.shell.runs.includes(use.run) ? use.run : undefined;
  return subjectsOf(
    run || !use.run ? use : { ...use, run: undefined, stage: use.stage === "push" ? "pr" : use.stage },
    plain,
  )
    .map((subject) => changesOf(call, use, top, "tree" in subject ? subject : workTreeId(top)));
}
