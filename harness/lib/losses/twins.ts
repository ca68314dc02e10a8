/** Pipes and redirections that do what `git restore` does, and so get its verdicts. */
import { describeRun, isKnown, parseOptions, type Run } from "#kit/activity.ts";
import { exists } from "#kit/fs/files.ts";
import { isInside, realPath } from "#kit/fs/real_path.ts";
import { type GitCall, gitCallOf, repositoryOf } from "#kit/git.ts";
import { findRepository } from "#kit/git/repository.ts";
import { ask, type Call, deny, type Verdict } from "#kit/hook.ts";
import type { Source } from "#kit/shell/model.ts";
import { dirname, resolve } from "#kit/util/path.ts";
import { isRun } from "../packs/runs.ts";
import { namesOf, stakeOf, Unanswered, uncommitted, uncommittedAt } from "./at_stake.ts";
import { isSavedFirst, overwrites } from "./changes.ts";
import { STASH } from "./git_work.ts";

const gitAmong = (sources: Source[] | undefined, verbs: RegExp): GitCall | undefined =>
  (sources ?? []).filter(isRun).map((run) => gitCallOf(run)).find((git) => git && verbs.test(git.verb));

function verdict(subject: string, isAll: boolean, find: () => string[]): Verdict[] {
  const stake = stakeOf(find);
  if (!stake) return [];
  const what = `${subject} would discard uncommitted changes${stake}`;
  return [
    isAll && stake[0] === ":"
      ? deny(what, STASH, { id: "git-restore-all" })
      : ask(what, STASH, { id: "git-restore-files" }),
  ];
}

function changedIn(git: GitCall, paths: string[], call: Call, unstagedOnly = false): string[] {
  if (!repositoryOf(git)) throw new Unanswered();
  const changed = uncommitted(git.cwd, paths.every(isKnown) ? paths : [], "-uno");
  return namesOf(changed.filter(({ status }) => !unstagedOnly || status[1] !== " "), call);
}

const isEverything = (paths: string[]): boolean => paths.every((path) => path === ".");

/** `git diff | git apply -R`. The reverse of a diff between two commits loses nothing. */
function reversedDiff(run: Run, call: Call): Verdict[] {
  const apply = gitCallOf(run);
  const options = apply ?? parseOptions(run.args);
  const applies = apply
    ? apply.verb === "apply" && !apply.has("--check", "--stat", "--cached")
    : run.program === "patch" && !options.has("--dry-run");
  const diff = applies && gitAmong([...run.fedBy ?? [], ...run.builtFrom ?? []], /^diff$/);
  if (!diff || options.has("-R", "--reverse") === diff.has("-R")) return [];
  const start = diff.dashes ?? diff.operands.findIndex((word) => exists(resolve(diff.cwd, word)));
  const [revisions, paths] = start < 0
    ? [diff.operands, []]
    : [diff.operands.slice(0, start), diff.operands.slice(start)];
  if (revisions.length > 1 || revisions[0]?.includes("..") || (apply?.cwd ?? run.cwd) !== diff.cwd) return [];
  const unstagedOnly = revisions.length === 0 && !diff.has("--cached", "--staged");
  return verdict(
    `${describeRun(run)}, given git's own diff,`,
    isEverything(paths),
    () => changedIn(diff, paths, call, unstagedOnly),
  );
}

/** `git archive HEAD | tar -x`, in the work tree that the archive comes from. */
function unpackedArchive(run: Run, call: Call): Verdict[] {
  const archive = gitAmong(run.fedBy, /^archive$/);
  const step = call.shell.runs.indexOf(run) + 1;
  const top = archive && repositoryOf(archive)?.top;
  const isOver = top && !archive.has("--prefix") &&
    call.changes.some((each) => each.step === step && each.blind && each.path === archive.cwd);
  if (!isOver) return [];
  const paths = archive.operands.slice(1);
  return verdict(
    `${describeRun(run)}, given git's own archive,`,
    isEverything(paths),
    () => changedIn(archive, paths, call),
  );
}

/** `git show HEAD:f > f`. Taking one side of a conflict that way is how it is resolved. */
function shownOver(call: Call): Verdict[] {
  return call.changes.filter((access) => overwrites(access) && isKnown(access.path) && exists(access.path)).flatMap(
    (access) => {
      const show = gitAmong(access.writers ?? call.shell.runs[(access.step ?? 0) - 1]?.fedBy, /^(?:show|cat-file)$/);
      const path = realPath(access.path);
      const top = findRepository(dirname(path))?.top;
      if (!show?.operands.some((word) => word.includes(":")) || !top || isSavedFirst(access, call.shell)) return [];
      return verdict(`Writing ${describeRun(show.run)} over that file`, false, () =>
        namesOf(
          uncommittedAt(top, [path]).filter((each) => isInside(each.path, path) && !/[U?!]|AA/.test(each.status)),
          call,
        ));
    },
  );
}

export function judgeTwins(call: Call): Verdict[] {
  return [
    ...call.shell.runs.flatMap((run) => [...reversedDiff(run, call), ...unpackedArchive(run, call)]),
    ...shownOver(call),
  ];
}
