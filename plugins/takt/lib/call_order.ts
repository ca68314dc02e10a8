/** Order within one shell call: `a && b` gives `b` the evidence of `a`, and a write before `b` voids what it touches. */
import type { Run } from "#kit/activity.ts";
import { listOf, writtenBetween } from "#kit/evidence/call_order.ts";
import { does, folderOf } from "#kit/evidence/record_runs.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { gitCallOf } from "#kit/git.ts";
import { git } from "#kit/git/process.ts";
import type { Call } from "#kit/hook.ts";
import { join } from "#kit/util/path.ts";
import { type Beat, type Declaration, stepOf } from "./declaration.ts";
import { Inputs } from "./freshness.ts";

/** For a commit of the index as it is: the files that it would record otherwise than the work tree has them. */
function stagedApart({ shell: { runs } }: Call, at: Run, tree: string): string[] {
  const commit = gitCallOf(at);
  const stagesFirst = runs.slice(0, runs.indexOf(at)).some((run) => /^(?:add|stage)$/.test(gitCallOf(run)?.verb ?? ""));
  if (commit?.verb !== "commit" || stagesFirst || commit.has("-a", "--all") || commit.operands.length) return [];
  const differing = (...more: string[]): string[] =>
    git(tree, ["diff", "--name-only", "--relative", "--no-renames", "-z", ...more])?.split("\0").filter(Boolean) ?? [];
  const staged = new Set(differing("--cached"));
  return staged.size ? differing().filter((name) => staged.has(name)).map((name) => join(tree, name)) : [];
}

/** Why the beat is closed when the run `at` starts. `standing` says why it is before the call. */
export function obstacleAt(
  call: Call,
  declaration: Declaration,
  beat: Beat,
  tree: string,
  at: Run | undefined,
  standing: () => string | undefined,
): string | undefined {
  const commands = stepOf(declaration, beat.place)?.commands ?? [];
  const earned = listOf(at?.after).find((run) => does(run, commands) && isInside(folderOf(run), tree));
  const why = earned ? undefined : standing();
  if (why || !at || beat.freshAgainst.length === 0) return why;
  const inputs = new Inputs(declaration, beat, tree);
  const [written] = inputs.among(writtenBetween(call, earned, at));
  if (written) return `this command changes ${written} first`;
  const [staged] = inputs.among(stagedApart(call, at, tree));
  return staged && `the staged copy of ${staged} is not the one in the work tree (git add it)`;
}
