/**
 * Keeps an agent type's writes inside the paths that `agent-lanes.jsonc` gives it. A type without a lane is free.
 * A write to a path that cannot be known passes, with a warning.
 */
import { type Access, isKnown } from "#kit/activity.ts";
import { homeFolder, isInside, isScratch, realPath } from "#kit/fs/real_path.ts";
import { includesPath, type PathSet, pathSetOf } from "#kit/globs/path_patterns.ts";
import { type Call, compliance, deny, type Rule, runIfMain, warn } from "#kit/hook.ts";
import { touchedPath } from "#kit/shell/access_match.ts";
import { join } from "#kit/util/path.ts";
import { laneOf } from "../../lib/settings/lanes.ts";

const OUTSIDE_LANE: Rule = {
  id: "outside-lane",
  purpose: "Refuses an agent's change to a path outside its lane.",
  stops: [{ scenario: "writer: sed -i s/a/b/ src/app.ts" }],
  passes: [{ scenario: "writer: echo > src/NOTES.md" }],
};
const UNKNOWN_PATH: Rule = {
  id: "unknown-path",
  purpose: "Warns an agent with a lane when the path that it changes cannot be known.",
  stops: [{ scenario: 'writer: echo > "$(cat name)"' }],
  passes: [{ scenario: "builder: echo > src/a.ts" }],
};

function strayPath(access: Access, lane: PathSet[], roots: string[], call: Call): string | undefined {
  const path = realPath(access.path, !access.keepsLink);
  const inLane = (each: string): boolean => lane.some((place) => includesPath(place, each));
  // Making the folders that lead to the lane is part of writing in it.
  if (access.by === "mkdir" && lane.some(({ base }) => isInside(base, path) || isInside(path, base))) return undefined;
  const root = roots.find((each) => isInside(path, each) || isInside(each, path));
  if (root === undefined) return inLane(path) || isScratch(path, call.env) ? undefined : path;
  if (access.blind) return inLane(path) ? undefined : path;
  return touchedPath({ ...access, path }, { base: root, matches: (relative) => !inLane(join(root, relative)) }, call);
}

export const hook = compliance({
  purpose: "Refuses writes outside the paths that the settings give an agent type.",
  rules: [OUTSIDE_LANE, UNKNOWN_PATH],
  on: { PreToolUse: ["shell", "write"] },
  judge(call) {
    const type = call.agentType;
    const patterns = type ? laneOf(type, call) : undefined;
    if (!patterns) return;
    const roots = call.roots().map((root) => realPath(root)).sort((a, b) => b.length - a.length);
    const lane = roots.flatMap((root) =>
      patterns.map((pattern) => pathSetOf(pattern, root, homeFolder(call.env), call.foldsCase()))
    );
    const allowed = patterns.length ? `may write only ${patterns.join(", ")}` : "may write nothing";
    return call.changes.flatMap((access) => {
      if (!isKnown(access.path[0])) {
        return [
          warn(
            `The path that ${access.by} changes cannot be checked, and ${type} ${allowed}`,
            "Stay inside that lane.",
            UNKNOWN_PATH,
          ),
        ];
      }
      const stray = strayPath(access, lane, roots, call);
      const instead = "Report the change that is needed there, so that whoever owns that path can make it.";
      return stray
        ? [
          deny(
            `${access.by} would change ${call.show(stray)}, but the agent ${type} ${allowed}`,
            instead,
            OUTSIDE_LANE,
          ),
        ]
        : [];
    });
  },
});

runIfMain(import.meta, hook);
