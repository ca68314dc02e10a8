/** Deletions and writes that destroy trees of files or disks. A path whose beginning cannot be known passes. */
import { type Access, isKnown, UNSET } from "#kit/activity.ts";
import { statOf } from "#kit/fs/files.ts";
import { homeFolder, isInside, realPath, tempFolders } from "#kit/fs/real_path.ts";
import { ask, type Call, deny, firstOf, type Rule, type Verdict } from "#kit/hook.ts";
import { touchedPath } from "#kit/shell/access_match.ts";
import { join } from "#kit/util/path.ts";
import { ASK_USER } from "./git_rule.ts";

const DELETE_PROJECT: Rule = {
  id: "delete-project",
  purpose: "Refuses to delete the project or its git history.",
  stops: ["rm -rf .", "rm -rf .git"],
  passes: ["rm -rf node_modules dist", "rm -f .git/index.lock"],
};
const DELETE_OUTSIDE: Rule = {
  id: "delete-outside",
  purpose: "Refuses to delete a tree outside the project and the temp folders.",
  stops: ["rm -r ~/Documents", "find /etc -name '*.bak' -delete"],
  passes: ["rm -rf /tmp/build-1"],
};
const DELETE_CACHE: Rule = {
  id: "delete-cache",
  purpose: "Asks before a cache in the home folder is deleted.",
  stops: ["rm -rf ~/.cache/uv"],
  passes: ["rm -rf .cache"],
};
const DELETE_UNSET_VARIABLE: Rule = {
  id: "delete-unset-variable",
  purpose: "Asks before a deletion whose path starts with a variable that nothing sets.",
  stops: ['rm -rf "$NEVER_SET"/*'],
  passes: ['rm -rf "${NEVER_SET:?}"/*'],
};
const OVERWRITE_DISK: Rule = {
  id: "overwrite-disk",
  purpose: "Refuses to write to a disk's device.",
  stops: ["dd if=/dev/zero of=/dev/sda"],
  passes: ["dd if=/dev/zero of=disk.img count=1"],
};

export const FILE_RULES: Rule[] = [DELETE_PROJECT, DELETE_OUTSIDE, DELETE_CACHE, DELETE_UNSET_VARIABLE, OVERWRITE_DISK];

const DISK = /^\/dev\/(?:[shv]d[a-z]|xvd[a-z]|nvme\d|mmcblk\d|r?disk|md\d|md\/|dm-\d|mapper\/|loop\d|nbd\d|vg\w*\/)/;
const CACHES = [".cache", "Library/Caches", ".npm", ".gradle/caches"];
/** What of the project's own a deletion would take, if it is more than ordinary files. */
function ofProject(access: Access, path: string, call: Call): string | undefined {
  const { root, repository } = call.project;
  if (isInside(realPath(root), path) && !access.pick) return "the whole project";
  if (!repository || (!access.pick && path.endsWith(".lock"))) return undefined;
  const history = ["HEAD", "objects", "refs", "reftable"].map((name) => join(repository.commonDir, name));
  return history.some((base) => touchedPath(access, { base }, call) !== undefined)
    ? "the repository's history"
    : undefined;
}

/** Why a tree is not the agent's to delete, going by where it lies. */
function ofOthers(access: Access, path: string, call: Call): string | undefined {
  const { root, repository } = call.project;
  if (!access.tree && !access.pick) return undefined;
  const own = [repository?.top ?? root, ...call.roots()].map((folder) => realPath(folder));
  const home = realPath(homeFolder(call.env));
  // The innermost folder decides: a home or a project may itself lie in a temp folder.
  const [innermost] = [...own, ...tempFolders(call.env), home].filter((folder) => isInside(path, folder)).sort((a, b) =>
    b.length - a.length
  );
  if (own.includes(innermost)) return undefined;
  if (isInside(home, path) && !access.pick) return "the home folder";
  if (innermost === undefined || innermost === home) return "outside the project and the temp folders";
  return innermost === path && !access.pick ? "a whole temp folder, which other programs use too" : undefined;
}

/** Clearing a cache is routine, and costs only the time to fill it again. */
function isCache({ path, keepsLink }: Access, call: Call): boolean {
  const [real, home] = [realPath(path, !keepsLink), realPath(homeFolder(call.env))];
  return CACHES.some((cache) =>
    isInside(real, join(home, cache)) && !isInside(realPath(call.project.root), join(home, cache))
  );
}

export function judgeChange(access: Access, call: Call): Verdict[] {
  const { by, path } = access;
  if (access.kind === "write") {
    const wipes = !access.metadata && path.startsWith("/dev/") && (DISK.test(path) || statOf(path)?.isBlockDevice());
    return wipes
      ? [deny(`${by} would overwrite the disk ${call.show(path)}`, "Leave disks to the user.", OVERWRITE_DISK)]
      : [];
  }
  if (access.moved) return [];
  if (access.tree && (path === `${UNSET}/` || path === `${UNSET}/*`)) {
    return [
      ask(
        `${by} starts from a variable that nothing sets, so it would delete from /`,
        'Set it in the same command, or write "${name:?}".',
        DELETE_UNSET_VARIABLE,
      ),
    ];
  }
  if (!isKnown(path[0]) || (!access.tree && !access.pick && !path.includes(".git"))) return [];
  const real = realPath(path, !access.keepsLink);
  const refuse = (why: string | undefined, rule: Rule): Verdict | undefined =>
    why === undefined ? undefined : deny(
      `${by} would delete ${access.pick ? "files in " : ""}${call.show(path)}: that is ${why}`,
      "Delete only what you made, inside the project or a temp folder.",
      rule,
    );
  const refusal = firstOf([
    refuse(ofProject(access, real, call), DELETE_PROJECT),
    refuse(ofOthers(access, real, call), DELETE_OUTSIDE),
  ]);
  if (!refusal) return [];
  const what = `${by} would delete the cache ${call.show(path)}, which other projects use too`;
  return [isCache(access, call) ? ask(what, ASK_USER, DELETE_CACHE) : refusal];
}
