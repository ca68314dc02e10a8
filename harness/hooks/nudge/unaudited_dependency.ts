/** Speaks of a new dependency that no audit has followed. */
import { nudgeOnce } from "#kit/engine/nudges.ts";
import { exists } from "#kit/fs/files.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { codeRootOf } from "#kit/project/installs.ts";
import { layoutAt } from "#kit/project/layout.ts";
import { join } from "#kit/util/path.ts";
import { excerpt } from "#kit/util/quote.ts";
import { changesFor } from "../../lib/nudges/call_changes.ts";
import { isSample } from "../../lib/nudges/edit_diff.ts";
import { didSince } from "../../lib/nudges/work_notes.ts";

const CAUSE = "unaudited dependency";

export const hook = nudge({
  purpose: "Says so when a dependency is added and no audit follows.",
  on: { Stop: ["*"] },
  async judge(call) {
    const changes = (await changesFor(call, CAUSE)).filter(({ name, note }) =>
      !isSample(name) && !didSince(call, "audit", note)
    );
    if (!changes.length) return;
    const { dependenciesOf } = await import("../../lib/nudges/manifest_diff.ts");
    const all = changes.flatMap((change) => dependenciesOf(change) ?? []);
    const added = all.flatMap((each) => each.added).filter((name) =>
      !all.some(({ dropped }) => dropped.includes(name))
    );
    if (!added.length) return;
    const how = exists(join(layoutAt(codeRootOf(call.project.root)).plugins, "zeugnis"))
      ? `\`${call.riegel("dependency_audit")}\``
      : "your package manager's audit";
    return nudgeOnce(
      call,
      CAUSE,
      `No audit has followed the new dependency ${
        excerpt([...new Set(added)].join(", "), 120)
      }. Run ${how}, or tell the user that it is unchecked.`,
    );
  },
});

runIfMain(import.meta, hook);
