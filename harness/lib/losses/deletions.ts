/** Deletions and replacements in the project that would take what git cannot bring back. */
import { type Access, isKnown } from "#kit/activity.ts";
import { entriesOf, isFolder, statOf } from "#kit/fs/files.ts";
import { isInside, realPath } from "#kit/fs/real_path.ts";
import { gitCalls } from "#kit/git.ts";
import { findRepository } from "#kit/git/repository.ts";
import { ask, type Call, type Verdict } from "#kit/hook.ts";
import { touchedPath } from "#kit/shell/access_match.ts";
import { dirname, relative, resolve } from "#kit/util/path.ts";
import { isLiveEnvFile } from "../secrets/env_files.ts";
import { isCommitted, isWorkTree, lines, namesOf, stakeOf, type Uncommitted, uncommittedAt } from "./at_stake.ts";
import { BUILD_FOLDER, isSavedFirst, isThrowaway } from "./changes.ts";
import { DELETE_UNCOMMITTED, REPLACE_ENV_FILE } from "./files.ts";
import { madeBySession } from "./own_work.ts";

const MAX_DEPTH = 3;
const DATABASE = /^(?!.*(?:test|cache|te?mp)).*\.(?:db|sqlite3?|duckdb|tfstate)$/i;

/** Most ignored files are made by tools. These are not. */
const isPrecious = (path: string): boolean =>
  isLiveEnvFile(path) || DATABASE.test(path.slice(path.lastIndexOf("/") + 1));

/** The commits of a repository of its own that no remote has. */
function unpushed(top: string, call: Call): string[] {
  const count = isFolder(`${top}/.git`)
    ? Number(lines(top, ["rev-list", "--count", "--branches", "--not", "--remotes"])[0])
    : 0;
  return count ? [`${count} unpushed commit${count === 1 ? "" : "s"} of ${call.show(top)}`] : [];
}

/** A folder that is named like a build's output is one, if git tracks nothing in it. */
function buildFolders(top: string, entries: Uncommitted[]): string[] {
  const above = entries.filter(({ status }) => status === "??").flatMap(({ path }) =>
    relative(top, dirname(path)).split("/").map((_, depth, names) => names.slice(0, depth + 1).join("/"))
  );
  return [...new Set(above)].filter((folder) => BUILD_FOLDER.test(folder)).slice(0, 10)
    .filter((folder) => lines(top, ["ls-files", "--", `:(literal)${folder}`]).length === 0).map((folder) =>
      `${top}/${folder}`
    );
}

function workAmong(top: string, entries: Uncommitted[], call: Call, sparesOwn: boolean, depth: number): string[] {
  const built = buildFolders(top, entries);
  return entries.flatMap((entry): string[] => {
    const { path, status } = entry;
    const isTracked = status !== "??" && status !== "!!";
    if (!isTracked && (isThrowaway(relative(top, path)) || built.some((folder) => isInside(path, folder)))) return [];
    if (isWorkTree(path)) {
      const isOwn = sparesOwn && !isTracked && isFolder(`${path}/.git`) && madeBySession(path, call);
      return isOwn || depth >= MAX_DEPTH ? [] : workInTree(path, call, depth + 1);
    }
    if (status === "!!" && isFolder(path)) {
      const inside = BUILD_FOLDER.test(path) || depth >= MAX_DEPTH
        ? []
        : entriesOf(path).map(({ name }) => ({ status, path: `${path}/${name}` }));
      return workAmong(
        top,
        inside.filter((each) => isPrecious(each.path) || isWorkTree(each.path)),
        call,
        sparesOwn,
        depth + 1,
      );
    }
    const stat = statOf(path, false);
    if ((status === "!!" && !isPrecious(path)) || (!isTracked && !(stat?.isFile() && stat.size > 0))) return [];
    return sparesOwn && madeBySession(path, call, isTracked) ? [] : namesOf([entry], call);
  });
}

/** What goes with a whole work tree, whoever made it. A linked one's ignored files are copies, and git removes them too. */
export function workInTree(top: string, call: Call, depth = 0): string[] {
  const entries = uncommittedAt(top, [top]).filter(({ status }) => status !== "!!" || isFolder(`${top}/.git`));
  return [...workAmong(top, entries, call, false, depth), ...unpushed(top, call)];
}

/** An earlier part of the command commits or stashes what is at the path, and none brings it back. */
function isPutAway({ step = 0, path }: Access, { shell }: Call): boolean {
  const earlier = gitCalls({ ...shell, runs: shell.runs.slice(0, step) });
  const covers = (cwd: string, paths: string[]): boolean =>
    paths.length === 0 || paths.some((each) => each === ":/" || isInside(path, resolve(cwd, each)));
  const isAdded = earlier.some(({ verb, has, operands, cwd }) =>
    verb === "add" && !has("-u", "--update") && (operands.length > 0 || has("-A", "--all")) && covers(cwd, operands)
  );
  const stash = earlier.findLast(({ verb, operands }) => verb === "stash" && !/^(?:list|show)$/.test(operands[0]));
  const stashed = stash?.operands[0] === "save" ? [] : stash?.operands.slice(+(stash.operands[0] === "push")) ?? [];
  return (isAdded && earlier.some(({ verb }) => verb === "commit")) ||
    (!!stash?.has("-u", "--include-untracked") && covers(stash.cwd, stashed));
}

function workDeleted(accesses: Access[], call: Call): string[] {
  const byTree = new Map<string, Access[]>();
  const whole: string[] = [];
  for (const access of accesses) {
    const path = realPath(access.path, !access.keepsLink);
    if (access.tree && !access.pick && isWorkTree(path)) {
      if (!isFolder(`${path}/.git`) || !madeBySession(path, call)) whole.push(path);
      continue;
    }
    const top = findRepository(access.pick ? path : dirname(path))?.top;
    if (top && !isInside(path, `${top}/.git`)) byTree.set(top, [...byTree.get(top) ?? [], { ...access, path }]);
  }
  const inParts = [...byTree].flatMap(([top, own]) => {
    if (top !== realPath(call.project.repository?.top ?? top) && isFolder(`${top}/.git`) && madeBySession(top, call)) {
      return [];
    }
    const reached = uncommittedAt(top, own.map(({ path }) => path)).filter(({ path }) =>
      own.some((access) =>
        access.pick
          ? touchedPath(access, { base: path }, call) && isPickedWhole(access, path)
          : isInside(path, access.path)
      )
    );
    return workAmong(top, reached, call, true, 0);
  });
  return [...whole.flatMap((top) => workInTree(top, call)), ...inParts];
}

/** Git names an ignored folder or another repository as one entry, and a search may take only a file from it. */
function isPickedWhole({ pick, path: root, tree }: Access, path: string): boolean {
  const names = relative(root, path).split("/");
  return !isFolder(path) || (!!tree && names.some((_, depth) => pick!(names.slice(0, depth + 1).join("/"), true)));
}

/** `changes` delete or empty files in the project, or overwrite environment files. */
export function judgeDeletions(changes: Access[], call: Call): Verdict[] {
  const due = changes.filter((access) => isKnown(access.path) && !isSavedFirst(access, call.shell));
  const isEnvFile = ({ path, pick }: Access): boolean => !pick && isLiveEnvFile(path) && !isFolder(path);
  const envFiles = due.filter(isEnvFile).filter(({ path, keepsLink }) => {
    const real = realPath(path, !keepsLink);
    const stat = statOf(real, false);
    return stat?.isFile() && stat.size > 0 && !madeBySession(real, call) && !isCommitted(real);
  });
  const deletions = due.filter((access) => !isEnvFile(access) && !isPutAway(access, call));
  const stake = stakeOf(() => [...new Set(workDeleted(deletions, call))]);
  const instead = "Look with `git status`. Commit or stash it, delete only what you made, or ask the user.";
  return [
    ...envFiles.map(({ by, kind, path }) =>
      ask(
        `${by} would ${kind === "delete" ? "delete" : "replace"} ${call.show(path)}, whose values git does not have`,
        "Append to it, use `cp -n`, or copy it to .env.backup first in the same command.",
        REPLACE_ENV_FILE,
      )
    ),
    ...stake ? [ask(`${deletions[0].by} would delete uncommitted work${stake}`, instead, DELETE_UNCOMMITTED)] : [],
  ];
}
