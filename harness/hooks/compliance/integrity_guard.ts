/**
 * Notices when a guarded file changes while a call that could not be read is open. Such a change is held, so that it
 * loosens nothing. It is a trip if it is to Riegel's code, or if one call alone can have made it.
 */
import { callIdOf } from "#kit/engine/call_phases.ts";
import { onlyReadsOrRepairs } from "#kit/engine/riegel_calls.ts";
import { type Call, compliance, deny, type Rule, runIfMain, type Verdict } from "#kit/hook.ts";
import { DISPLACED } from "#kit/install/restore_copy.ts";
import { ACCEPTED_FILES } from "#kit/project/accepted_files.ts";
import { agentKey, earlierTrips, EVERYONE, type HeldChange, heldChanges } from "#kit/project/held_changes.ts";
import { codeRootOf, launcherName } from "#kit/project/installs.ts";
import { runningCalls } from "#kit/project/open_calls.ts";
import { retention } from "#kit/project/records.ts";
import { keepReview, pathList, review, watchesFor } from "../../lib/integrity/review.ts";
import { recordFor, rootsOfCall } from "../../lib/integrity/suspects.ts";
import { lastSeen } from "../../lib/integrity/watches.ts";

const TAMPERING: Rule = {
  id: "tampering",
  purpose:
    "Allows only reading and repair after a trip: a change to Riegel's code, or to a guarded file by one call alone.",
  stops: [{ scenario: "a shell write after a trip" }],
  passes: [{ scenario: "a human's edit between calls" }, { scenario: "repair after a trip" }],
};

function tripped(call: Call, changes: HeldChange[]): Verdict[] {
  const roots = [...rootsOfCall(call), codeRootOf(call.project.root)];
  const binding = changes.filter(({ trips, root }) =>
    trips === EVERYONE ? roots.includes(root) : trips === agentKey(call.session, call.agentId)
  );
  return [...new Set(binding.map(({ root }) => root))].map((root) =>
    deny(
      `A command that Riegel could not read has changed ${
        pathList(call, binding.filter((each) => each.root === root))
      }, so only reading is allowed for now`,
      `Run \`${
        call.riegel("repair", call.roots().includes(root) ? root : undefined)
      }\` and tell the user. They can keep the change with \`${launcherName()} accept_change\`.`,
      TAMPERING,
    )
  );
}

function heldNotice(call: Call, changes: HeldChange[]): string {
  return `${
    pathList(call, changes)
  } changed while an agent's command was running, so the change is held and loosens no guard. ` +
    `If it is yours, run ${launcherName()} accept_change. If not, ${launcherName()} repair undoes it.`;
}

export const hook = compliance({
  purpose:
    "Holds changes to guarded files that an agent's command may have made, and stops an agent that has made one.",
  records: [
    runningCalls,
    lastSeen,
    ACCEPTED_FILES,
    heldChanges,
    earlierTrips,
    DISPLACED,
    retention("baselines", { days: 90 }),
  ],
  needsPast: "the guarded files before and after each call",
  rules: [TAMPERING],
  on: {
    SessionStart: ["*"],
    UserPromptSubmit: ["*"],
    PreToolUse: ["*"],
    PostToolUse: ["shell", "write", "mcp"],
    PostToolUseFailure: ["shell", "write", "mcp"],
    SubagentStop: ["*"],
    Stop: ["*"],
    StopFailure: ["*"],
    SessionEnd: ["*"],
  },
  needsEnd(call) {
    const record = recordFor(call);
    if (!record) return false;
    const places = watchesFor(call, record.roots!).flatMap(({ name, root, places }) =>
      // The code's folder has the settings in it.
      name === "settings" && record.roots!.includes(root) && codeRootOf(root) === root ? [] : places
    );
    // A pattern may reach into a whole project, which the records' own list of folders covers more quickly than `find`.
    return record.names!.length > 0 || places.some(({ matches }) => matches) ||
      [...new Set([...places.map(({ base }) => base), `${call.project.state}/trace`])];
  },
  judge(call) {
    const { event, kind, project } = call;
    const isBefore = event === "PreToolUse";
    const record = isBefore ? recordFor(call) : undefined;
    const found = review(call, !!record || event === "SessionStart");
    const acts = found.held.length > 0 && isBefore &&
      (kind === "write" || (kind === "shell" && !onlyReadsOrRepairs(call)));
    return [
      ...tripped(call, acts ? found.held : event.startsWith("PostToolUse") ? found.fresh : []),
      ...[...found.problems, ...found.fresh.length ? [heldNotice(call, found.fresh)] : []].map((notice) => ({
        notice,
      })),
      { effects: [{ always: true, run: () => keepReview(call, found) }] },
      { effects: record ? [{ run: () => runningCalls.replace(project, callIdOf(call), record) }] : [] },
    ];
  },
});

runIfMain(import.meta, hook);
