/** Deleted trees on a server or in a container, where nothing can be looked at first. */
import { isKnown } from "#kit/activity.ts";
import { isInside } from "#kit/fs/real_path.ts";
import type { Call, Verdict } from "#kit/hook.ts";
import { type InnerShell, REMOTE_HOME } from "#kit/shell/model.ts";
import { named, verdictOn, whereOf } from "../packs/judge.ts";
import { BUILD_FOLDER, isThrowaway } from "./changes.ts";
import { DELETE_ELSEWHERE } from "./files.ts";

const REFILLED = /^\/(?:tmp|var\/tmp|var\/cache|var\/log|var\/lib\/apt\/lists|dev\/shm)\/|\/(?:cache|\.npm)(?:\/|$)/;

/** A new container holds nothing but what is mounted into it. */
export function judgeElsewhere({ place, accesses }: InnerShell, call: Call): Verdict[] {
  return accesses.flatMap(({ kind, path, by, tree, pick, moved }) => {
    if (kind !== "delete" || moved || !isKnown(path[0]) || !(tree || pick || path.includes("*"))) return [];
    const folder = path.replace(/\/\*$/, "");
    if (
      REFILLED.test(`${path}${pick ? "/" : ""}`) || isThrowaway(folder) ||
      (folder !== "/tmp" && BUILD_FOLDER.test(folder))
    ) return [];
    if (
      place.mounts
        ? !place.mounts.some((mount) => isInside(path, mount) || isInside(mount, folder || "/"))
        : place.kind === "new container"
    ) return [];
    const loss = {
      rule: DELETE_ELSEWHERE.id,
      what: `would delete ${pick ? "files in " : ""}${named(path.replace(REMOTE_HOME, "~"))}`,
      instead: "List it there first, and ask the user whether it may go.",
    };
    return verdictOn(by + whereOf({ place }), loss, { context: [place.name], objects: [] }, call, {}) ?? [];
  });
}
