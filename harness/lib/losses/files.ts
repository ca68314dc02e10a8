/** Deletions and writes that destroy trees of files or disks. A path whose beginning cannot be known passes. */
import { type Access, isKnown, UNSET } from "#kit/activity.ts";
import { statOf } from "#kit/fs/files.ts";
import { homeFolder, isInside, realPath } from "#kit/fs/real_path.ts";
import { ask, type Call, deny, firstOf, type Rule, type Verdict } from "#kit/hook.ts";
import { touchedPath } from "#kit/shell/access_match.ts";
import { join } from "#kit/util/path.ts";
import { ASK_USER } from "./git_rule.ts";
import { isCache, zoneOf } from "./places.ts";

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

export const DELETE_UNCOMMITTED: Rule = {
  id: "delete-uncommitted",
  purpose: "Asks before a deletion takes uncommitted work that this session did not make.",
  stops: [{ scenario: "rm -rf src, with the user's change" }, {
    scenario: "a nested repository with unpushed commits",
  }],
  passes: ["rm -rf src", { scenario: "rm -rf of what the session wrote" }],
};
export const REPLACE_ENV_FILE: Rule = {
  id: "replace-env-file",
  purpose: "Asks before an environment file that exists is replaced or deleted.",
  stops: ["cp .env.example .env", "rm .env"],
  passes: ["cp -n .env.example .env", "[ -f .env ] || cp .env.example .env"],
};
export const DELETE_ELSEWHERE: Rule = {
  id: "delete-elsewhere",
  purpose: "Asks before a tree is deleted on a server or in a container.",
  stops: ["ssh web 'rm -rf /srv/app'"],
  passes: ["ssh web 'rm -rf /tmp/build'"],
};

export const FILE_RULES: Rule[] = [
  DELETE_PROJECT,
  DELETE_OUTSIDE,
  DELETE_CACHE,
  DELETE_UNSET_VARIABLE,
  OVERWRITE_DISK,
  DELETE_UNCOMMITTED,
  REPLACE_ENV_FILE,
  DELETE_ELSEWHERE,
];

const DISK = /^\/dev\/(?:[shv]d[a-z]|xvd[a-z]|nvme\d|mmcblk\d|r?disk|md\d|md\/|dm-\d|mapper\/|loop\d|nbd\d|vg\w*\/)/;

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
  if (!access.tree && !access.pick) return undefined;
  const { kind, folder } = zoneOf(path, call);
  if (kind === "project") return undefined;
  if (isInside(realPath(homeFolder(call.env)), path) && !access.pick) return "the home folder";
  if (kind !== "temp") return "outside the project and the temp folders";
  return folder === path && !access.pick ? "a whole temp folder, which other programs use too" : undefined;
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
  if (!isCache(real, call)) return [refusal];
  return statOf(real, false) || !isKnown(real) || /[*?[]/.test(real) ? [ask(what, ASK_USER, DELETE_CACHE)] : [];
}
