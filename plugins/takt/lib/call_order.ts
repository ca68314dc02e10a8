/** Order within one shell call: `a && b` gives `b` the evidence of `a`, and a write before `b` voids what it touches. */
import type { Run } from "#kit/activity.ts";
import { listOf, writtenBetween } from "#kit/evidence/call_order.ts";
import { does, folderOf } from "#kit/evidence/record_runs.ts";
import { isInside } from "#kit/fs/real_path.ts";
import type { Call } from "#kit/hook.ts";
import { type Beat, type Declaration, stepOf } from "./declaration.ts";
import { Inputs } from "./freshness.ts";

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
  const [written] = new Inputs(declaration, beat, tree).among(writtenBetween(call, earned, at));
  return written && `this command changes ${written} first`;
}
