/** Speaks when an edit has voided the approval of a plan. */
import { mayNudge, nudgeOnce } from "#kit/engine/nudges.ts";
import { exists } from "#kit/fs/files.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { join } from "#kit/util/path.ts";
import { isAtRest } from "../../lib/nudges/call_changes.ts";
import { notesOf } from "../../lib/nudges/work_notes.ts";

export const hook = nudge({
  purpose: "Says so when a plan is edited after its approval.",
  on: { PostToolUse: ["write"], Stop: ["*"] },
  liveWhen: ["plans"],
  needsEnd: ({ changes }) => changes.some(({ path }) => path.includes("/plans/")),
  async judge(call) {
    // A plan may be written, approved and edited before its first commit, so this goes by the notes and not by git.
    const paths = call.kind === "write"
      ? call.changes.map(({ path }) => path)
      : isAtRest(call)
      ? notesOf(call).flatMap(({ edits }) => edits ?? [])
      : [];
    for (const path of new Set(paths)) {
      const [, root, name] =
        /^(.*)\/plans\/([^/]+)\/(?:plan\.md|plan-graph\.yaml|(?:phases\/)?phase-[^/]*\.md)$/.exec(path) ?? [];
      if (!name || !exists(join(root, "plans", name, "artifacts")) || !mayNudge(call, `plan changed ${name}`)) continue;
      if (!(await import("../../lib/gate/plan_progress.ts")).hasOutgrownApproval(root, name)) continue;
      return nudgeOnce(
        call,
        `plan changed ${name}`,
        `The edit of ${
          call.show(path)
        } has voided the plan's approval. Undo it, or ask the user to approve the plan again.`,
      );
    }
  },
});

runIfMain(import.meta, hook);
