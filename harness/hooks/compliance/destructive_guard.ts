/**
 * Refuses to discard uncommitted work or history, to delete trees outside the project and the temp folders, and to
 * wipe disks. It asks where the loss is routine. A path whose beginning cannot be known passes.
 */
import { type Access, describeRun, isKnown, MKTEMP, UNSET } from "#kit/activity.ts";
import { statOf } from "#kit/fs/files.ts";
import { homeFolder, isInside, realPath, tempFolders } from "#kit/fs/real_path.ts";
import { type GitCall, gitCalls, pushedRefs, repositoryOf, restoredPaths } from "#kit/git.ts";
import { git } from "#kit/git/process.ts";
import { refsBelow } from "#kit/git/repository.ts";
import { ask, type Call, compliance, deny, runIfMain, type Verdict } from "#kit/hook.ts";
import { touchedPath } from "#kit/shell/access_match.ts";
import { join, resolve } from "#kit/util/path.ts";

const DISK = /^\/dev\/(?:[shv]d[a-z]|xvd[a-z]|nvme\d|mmcblk\d|r?disk|md\d|md\/|dm-\d|mapper\/|loop\d|nbd\d|vg\w*\/)/;
const EVERYTHING = /^(?:\.\/?|:\/|\*)$/;
const CACHES = [".cache", "Library/Caches", ".npm", ".gradle/caches"];
const STASH = "Use `git stash push` to set changes aside, so that they can be brought back.";
const ASK_USER = "Ask the user whether it may go.";

type Loss = [verdict: typeof deny, what: string, instead: string];

function restoring(call: GitCall): Loss | undefined {
  const { paths } = restoredPaths(call);
  // Choosing a side is how a conflict is resolved.
  if (call.has("--ours", "--theirs", "--merge", "-m") && paths.length) return undefined;
  const top = repositoryOf(call)?.top;
  const everything = paths.some((path) => EVERYTHING.test(path) || (isKnown(path) && resolve(call.cwd, path) === top));
  if (everything) return [deny, "would discard all uncommitted changes there", STASH];
  if (paths.length || (call.has("--pathspec-from-file") && !call.has("--staged", "-S"))) {
    return [
      ask,
      "would discard the uncommitted changes in those files",
      "Undo your own edits with the Edit tool, or use `git stash push -- <files>`.",
    ];
  }
  if (call.has("-f", "--force") || call.abbreviates("--discard-changes", 4)) {
    return [deny, "would discard uncommitted changes", STASH];
  }
}

function pushing(call: GitCall, calls: GitCall[]): Loss | undefined {
  const refs = pushedRefs(call, calls);
  if (call.has("--mirror", "--prune")) {
    return [deny, "would delete or overwrite refs on the remote", "Push the branches that you mean by name."];
  }
  if (call.has("-f", "--force") || refs.some(({ force }) => force === "yes")) {
    return [
      deny,
      "would overwrite the remote's history unseen",
      "Use `git push --force-with-lease` on a branch of your own.",
    ];
  }
  const orphans = refs.some(({ remote, source, name }) => {
    const ref = `refs/remotes/${remote}/${name}`;
    if (source !== "" || !isKnown(ref) || !repositoryOf(call)) return false;
    return git(call.cwd, ["for-each-ref", "--format=%(refname)", "--contains", ref])?.trim() === ref;
  });
  if (orphans) return [ask, "would delete a remote branch whose commits no other ref holds", ASK_USER];
}

/** `branch -f` and `branch -M` replace a branch that is there. */
function overwritesBranch(call: GitCall): boolean {
  const name = call.has("-M", "-C") && call.operands.length > 1
    ? call.operands[1]
    : forced(call)
    ? call.operands[0]
    : undefined;
  const repository = name === undefined ? undefined : repositoryOf(call);
  return !!repository && refsBelow(repository, "refs/heads/").includes(`refs/heads/${name}`);
}

const forced = (call: GitCall): boolean => call.has("-f") || call.abbreviates("--force", 4);
const when = (condition: boolean, ...loss: Loss): Loss | undefined => condition ? loss : undefined;
const rewriting = (call: GitCall): Loss | undefined =>
  when(
    !call.has("--analyze", "--version"),
    deny,
    "would rewrite the repository's history",
    "Add a new commit, or leave this to the user.",
  );

const GIT_LOSSES = new Map<string, (call: GitCall, calls: GitCall[]) => Loss | undefined>(Object.entries({
  checkout: restoring,
  restore: restoring,
  switch: restoring,
  push: pushing,
  "filter-branch": rewriting,
  "filter-repo": rewriting,
  reset: (call: GitCall) =>
    when(
      call.abbreviates("--hard", 4),
      deny,
      "would discard all uncommitted changes",
      `${STASH} \`git reset --keep <commit>\` moves the branch and keeps them.`,
    ) ??
      when(call.has("--merge"), ask, "would discard staged changes", "Use `git merge --abort` to leave a merge."),
  clean: (call: GitCall) =>
    when(
      forced(call) || call.config.has("clean.requireforce"),
      call.operands.some((path) => !EVERYTHING.test(path)) ? ask : deny,
      "would delete untracked files for good",
      "List them with `git clean -n`, and remove those that you made by name.",
    ),
  stash: ({ operands: [action] }: GitCall) =>
    when(action === "clear", deny, "would delete every stash", "Leave them, or ask the user.") ??
      when(action === "drop", ask, "would delete stashed work", "`git stash pop` applies a stash and then drops it."),
  branch: (call: GitCall) =>
    when(
      call.has("-D") || (call.has("-d", "--delete") && forced(call)),
      ask,
      "would delete a branch even if it is not merged",
      "`git branch -d` deletes it once it is merged.",
    ) ??
      when(
        overwritesBranch(call),
        ask,
        "would replace a branch, and lose the commits that only it has",
        "Use a new name.",
      ),
  worktree: (call: GitCall) =>
    when(
      call.operands[0] === "remove" && forced(call) && !call.operands[1]?.includes(MKTEMP),
      ask,
      "would delete a work tree with its uncommitted changes",
      "Without --force, git removes it only when it is clean.",
    ),
  rm: (call: GitCall) =>
    when(
      forced(call) && !call.has("--cached"),
      ask,
      "would delete files with their uncommitted changes",
      "Without -f, git removes them only when they are committed.",
    ),
  submodule: (call: GitCall) =>
    when(
      /^(?:deinit|update)$/.test(call.operands[0]) && forced(call),
      ask,
      "would discard changes in submodules",
      "Leave out --force.",
    ),
  reflog: ({ operands: [action] }: GitCall) =>
    when(
      /^(?:expire|delete|drop)$/.test(action),
      deny,
      "would delete the record by which lost commits are found",
      "Leave the reflog; git expires it by itself.",
    ),
  gc: (call: GitCall) =>
    when(
      /^(?:now|all)$/.test(call.value("--prune") ?? call.config.get("gc.pruneexpire") ?? ""),
      deny,
      "would delete unreachable commits at once",
      "Use plain `git gc`.",
    ),
  prune: (): Loss => [deny, "would delete unreachable commits at once", "Use plain `git gc`."],
  "update-ref": (call: GitCall) => when(call.has("-d"), ask, "would delete a ref without any check", ASK_USER),
  "read-tree": (call: GitCall) =>
    when(call.has("--reset") && call.has("-u"), deny, "would discard uncommitted changes", STASH),
  "checkout-index": (call: GitCall) =>
    when(forced(call) && !call.has("--prefix"), deny, "would discard uncommitted changes", STASH),
}));

/** A repository that the command has just made for itself holds nobody's work. */
function isOwnMaking({ cwd }: GitCall, calls: GitCall[]): boolean {
  const made = ({ verb, operands, cwd: from }: GitCall): boolean =>
    (verb === "clone" || verb === "init") && resolve(from, operands[verb === "clone" ? 1 : 0] ?? ".") === cwd;
  return cwd.includes(MKTEMP) || (isKnown(cwd) && !statOf(cwd) && calls.some(made));
}

function judgeGit({ shell }: Call): Verdict[] {
  const calls = gitCalls(shell);
  return calls.flatMap((call) => {
    const loss = call.verb !== "push" && isOwnMaking(call, calls)
      ? undefined
      : GIT_LOSSES.get(call.verb)?.(call, calls);
    return loss ? [loss[0](`${describeRun(call.run)} ${loss[1]}`, loss[2])] : [];
  });
}

/** Why a tree must not be deleted, if it must not. */
function protection(access: Access, call: Call): string | undefined {
  const { root, repository } = call.project;
  if (!access.tree && !access.pick && !access.path.includes(".git")) return undefined;
  const path = realPath(access.path, !access.keepsLink);
  const history = repository &&
    [join(repository.commonDir, "HEAD"), join(repository.commonDir, "objects"), join(repository.commonDir, "refs")];
  if (isInside(realPath(root), path) && !access.pick) return "the whole project";
  const isLock = access.pick ? false : path.endsWith(".lock");
  if (!isLock && history?.some((base) => touchedPath(access, { base }, call) !== undefined)) {
    return "the repository's history";
  }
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

function judgeChange(access: Access, call: Call): Verdict[] {
  const { by, path } = access;
  if (access.kind === "write") {
    const wipes = !access.metadata && path.startsWith("/dev/") && (DISK.test(path) || statOf(path)?.isBlockDevice());
    return wipes ? [deny(`${by} would overwrite the disk ${call.show(path)}`, "Leave disks to the user.")] : [];
  }
  if (access.moved) return [];
  if (access.tree && (path === `${UNSET}/` || path === `${UNSET}/*`)) {
    return [
      ask(
        `${by} starts from a variable that nothing sets, so it would delete from /`,
        'Set it in the same command, or write "${name:?}".',
      ),
    ];
  }
  const why = isKnown(path[0]) && protection(access, call);
  if (why && isCache(access, call)) {
    return [ask(`${by} would delete the cache ${call.show(path)}, which other projects use too`, ASK_USER)];
  }
  return why
    ? [
      deny(
        `${by} would delete ${access.pick ? "files in " : ""}${call.show(path)}: that is ${why}`,
        "Delete only what you made, inside the project or a temp folder.",
      ),
    ]
    : [];
}

export const hook = compliance({
  purpose: "Refuses to discard uncommitted work or history, to delete trees outside the project, and to wipe disks.",
  on: { PreToolUse: ["shell"] },
  judge: (call) => [...judgeGit(call), ...call.changes.flatMap((access) => judgeChange(access, call))],
});

runIfMain(import.meta, hook);
