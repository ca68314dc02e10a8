/** Speaks of a new dependency that no audit has followed. */
import { exists } from "#kit/files.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { nudgeOnce } from "#kit/nudges.ts";
import { join } from "#kit/path.ts";
import { excerpt } from "#kit/quote.ts";
import { changesFor, isSample } from "../../lib/changes.ts";
import { didSince } from "../../lib/work_notes.ts";

const CAUSE = "unaudited dependency";

export const hook = nudge({
  purpose: "Says so when a dependency is added and no audit follows.",
  on: { Stop: ["*"] },
  async judge(call) {
    const changes = (await changesFor(call, CAUSE)).filter(({ name, note }) =>
      !isSample(name) && !didSince(call, "audit", note)
    );
    if (!changes.length) return;
    const { dependenciesOf } = await import("../../lib/dependencies.ts");
    const all = changes.flatMap((change) => dependenciesOf(change) ?? []);
    const added = all.flatMap((each) => each.added).filter((name) =>
      !all.some(({ dropped }) => dropped.includes(name))
    );
    if (!added.length) return;
    const how = exists(join(call.project.root, "harness/plugins/zeugnis"))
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
