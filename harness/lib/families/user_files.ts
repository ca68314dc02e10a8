/** Files outside the project: the user's own, and the system's. Trees of them are destructive_guard's. */
import { type Access, isKnown, parseOptions, type Shell } from "#kit/activity.ts";
import { statOf } from "#kit/fs/files.ts";
import { homeFolder, realPath } from "#kit/fs/real_path.ts";
import { ask, type Call, type Verdict } from "#kit/hook.ts";
import { basename, resolve } from "#kit/util/path.ts";
import { isCommitted } from "../losses/at_stake.ts";
import { isSavedFirst, isThrowaway, overwrites } from "../losses/changes.ts";
import { madeBySession } from "../losses/own_work.ts";
import { isCache, isOutside } from "../losses/places.ts";
import { type Family, type Finding, rows, type Use } from "../packs/family.ts";
import { whereOf } from "../packs/judge.ts";
import { isOnThisMachine, type PlacedRun } from "../packs/runs.ts";

const GRANTS_ACCESS =
  /^(?:\/private)?\/etc\/(?:sudoers(?:\.d\/.*)?|passwd|shadow|group|pam\.d\/.*|ssh\/sshd_config(?:\.d\/.*)?)$|\/\.ssh\/authorized_keys$/;
const PRIVATE = /\/\.(?:ssh\/id_[^/.]*|ssh|gnupg|aws\/credentials|netrc|pgpass)$/;
const WRITABLE = /^\d?\d\d[2367]$|[oa]\+\w*w|\+s/;
/** Agents keep their own notes and plans here. */
const AGENTS_OWN = /\/\.(?:claude|codex|gemini)\/(?:projects|plans|todos|tmp|memory)\//;

/** Whether a mode gives the group or others any right; for a folder, any beyond looking. */
const opensUp = (mode: string, isFolder: boolean): boolean =>
  /^\d+$/.test(mode)
    ? (parseInt(mode, 8) & (isFolder ? 0o022 : 0o077)) > 0
    : /(?:^|,)(?:u?[goa]+)?[+=]\w*[rw]/.test(mode);

function changesModes(use: Use): Finding | undefined {
  const { run, call, shell } = use;
  const options = parseOptions(run.args.map((arg) => /^-[rwxXst]+$/.test(arg) ? `a${arg}` : arg));
  const [mode = "", ...typed] = options.operands;
  const isLocal = isOnThisMachine(use);
  const isNew = (path: string): boolean => shell.accesses.some((each) => each.by === "mkdir" && each.path === path);
  const paths = typed.filter((path) => isKnown(path[0] ?? "") && (path[0] === "/" || isKnown(run.cwd))).map((path) =>
    resolve(run.cwd, path)
  )
    .filter((path) =>
      !isNew(path) &&
      (isLocal ? isOutside(realPath(path), call) && !isCache(path, call) : /^\/(?:~|etc|usr|var|bin|home)?$/.test(path))
    );
  // A tree that is not there has no modes to lose. Opening one to everybody is wrong wherever it comes from.
  const tree = paths.find((path) =>
    !isLocal || /[*?]/.test(path) || !isKnown(path) || statOf(path) || WRITABLE.test(mode)
  );
  if (options.has("-R", "--recursive") && tree) {
    return {
      what: `would change the ${run.program === "chmod" ? "mode" : "owner"} of everything in ${
        call.show(tree)
      }, and the old ones are not kept`,
    };
  }
  const exposed = paths.find((path) =>
    run.program === "chmod" &&
    (PRIVATE.test(path)
      ? opensUp(mode, /(?:ssh|gnupg)$/.test(path))
      : /^\/(?:etc|usr|bin|var\/run|run|$)/.test(path) && WRITABLE.test(mode))
  );
  return exposed ? { what: `would open ${call.show(exposed)} to other users` } : undefined;
}

export const MODES: Family = rows({
  rule: "change-modes",
  what: "",
  instead: "Look with `ls -l`, and change only the files that need it.",
  find: changesModes,
}, { "chmod chown chgrp": {} });

function judgeAccess(access: Access, shell: Shell, placed: Pick<PlacedRun, "place">, call: Call): Verdict | undefined {
  const { kind, path, by, tree, pick, moved, metadata } = access;
  if (kind === "read" || metadata || !isKnown(path[0])) return undefined;
  if (GRANTS_ACCESS.test(path) && (!isOnThisMachine(placed) || isOutside(path, call))) {
    const what = `${by}${whereOf(placed)} would change ${call.show(path)}, which decides who can log in or act as root`;
    return ask(what, "Tell the user what you would change, and why.", { id: "change-accounts" });
  }
  if (!isOnThisMachine(placed) || (kind === "delete" ? tree || pick || moved : !overwrites(access))) return undefined;
  const real = realPath(path, !access.keepsLink);
  if (!isOutside(real, call) || isCache(real, call) || AGENTS_OWN.test(real) || isThrowaway(basename(real))) {
    return undefined;
  }
  const stat = statOf(real, false);
  // A pattern that matches nothing yet, or a name that cannot be known, may still match when it runs.
  const isThere = stat
    ? stat.isFile() && stat.size > 0
    : kind === "delete" && /[*?]/.test(path) && !/\*\.(?:log|tmp|pid|lock)$/.test(path);
  if (!isThere || /^\/(?:dev|proc|sys)\//.test(real) || isSavedFirst(access, shell) || madeBySession(real, call)) {
    return undefined;
  }
  if (kind === "write" && isCommitted(real)) return undefined;
  const place = real.startsWith(homeFolder(call.env)) ? "a file of the user's" : "a file";
  return ask(
    `${by} would ${kind === "delete" ? "delete" : "replace"} ${call.show(path)}, ${place} outside the project`,
    kind === "delete" ? "Ask the user whether it may go." : "Append or edit instead, or make a copy of it first.",
    { id: "user-file" },
  );
}

export function judgeFiles(call: Call): Verdict[] {
  const { shell } = call;
  const others = (shell.inner ?? []).filter(({ place }) => place.kind === "script" || place.kind === "host");
  return [
    ...call.accesses.map((access) => judgeAccess(access, shell, {}, call)),
    ...others.flatMap((inner) => inner.accesses.map((access) => judgeAccess(access, inner, inner, call))),
  ].filter((verdict) => !!verdict);
}
