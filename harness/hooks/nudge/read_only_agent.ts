/** Tells whoever started a read-only agent that it has changed files. The agent itself is not told: its answer would replace its report. */
import { mayNudge, nudgeOnce } from "#kit/engine/nudges.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { type Call, nudge, runIfMain } from "#kit/hook.ts";
import { codeRootOf } from "#kit/project/installs.ts";
import { layoutAt } from "#kit/project/layout.ts";
import { changesFor } from "../../lib/nudges/call_changes.ts";
import { notesOf } from "../../lib/nudges/work_notes.ts";
import { laneOf } from "../../lib/settings/lanes.ts";

async function isReadOnly(type: string, call: Call): Promise<boolean> {
  const lane = laneOf(type, call);
  if (lane) return lane.length === 0;
  const { project: { root }, host, env } = call;
  return await host.isReadOnlyAgent(type, { root, plugins: layoutAt(codeRootOf(root)).plugins, env });
}

export const hook = nudge({
  purpose: "Says so when a read-only agent has changed files.",
  on: { PostToolUse: ["agent"], Stop: ["*"] },
  // An agent that runs in the background is heard of at the stop.
  needsEnd: ({ input }) => input.run_in_background === false,
  async judge(call) {
    const edits = notesOf(call).filter(({ type, edits, deeds }) =>
      type && edits?.length && !deeds?.includes("install")
    );
    for (const type of new Set(edits.map((note) => note.type!))) {
      const cause = `read-only ${type}`;
      if (!mayNudge(call, cause) || !await isReadOnly(type, call)) continue;
      const paths = edits.filter((note) => note.type === type).flatMap((note) => note.edits!);
      const change = (await changesFor(call, cause)).find(({ path }) => paths.some((each) => isInside(path, each)));
      if (change) {
        return nudgeOnce(
          call,
          cause,
          `The agent ${type} is meant only to read, but it changed ${
            call.show(change.path)
          }. Look at that change, and undo it or tell the user.`,
        );
      }
    }
  },
});

runIfMain(import.meta, hook);
