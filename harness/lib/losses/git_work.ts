/** Git commands that discard uncommitted work. Where several rules apply, the first one speaks. */
import { isKnown, MKTEMP } from "#kit/activity.ts";
import { type GitCall, repositoryOf, restoredPaths } from "#kit/git.ts";
import { isTrue } from "#kit/git/config.ts";
import { ask, deny } from "#kit/hook.ts";
import { resolve } from "#kit/util/path.ts";
import { forced, type GitRule } from "./git_rule.ts";

const EVERYTHING = /^(?:\.\/?|:\/|\*)$/;
export const STASH = "Use `git stash push` to set changes aside, so that they can be brought back.";
const LIST_FIRST = "List them with `git clean -n`, and remove those that you made by name.";

/** What a checkout, restore or switch puts back, if it names paths. */
function restoring(call: GitCall): "all" | "files" | "a side" | undefined {
  const { paths } = restoredPaths(call);
  // Choosing a side is how a conflict is resolved.
  if (call.has("--ours", "--theirs", "--merge", "-m") && paths.length) return "a side";
  const top = repositoryOf(call)?.top;
  const everything = paths.some((path) => EVERYTHING.test(path) || (isKnown(path) && resolve(call.cwd, path) === top));
  if (everything) return "all";
  return paths.length || (call.has("--pathspec-from-file") && !call.has("--staged", "-S")) ? "files" : undefined;
}

function forcesCheckout(call: GitCall): boolean {
  if (call.verb === "read-tree") return call.has("--reset") && call.has("-u");
  if (call.verb === "checkout-index") return forced(call) && !call.has("--prefix");
  return (call.has("-f", "--force") || call.abbreviates("--discard-changes", 4)) && !restoring(call);
}

const cleans = (call: GitCall): boolean =>
  forced(call) || !isTrue(call.settings("clean.requireForce").at(-1) ?? "true");
const namesPaths = ({ operands }: GitCall): boolean =>
  operands.length > 0 && operands.every((path) => !EVERYTHING.test(path));

export const GIT_WORK_RULES: GitRule[] = [
  {
    id: "git-reset-hard",
    purpose: "Refuses git reset --hard.",
    stops: ["git reset --hard"],
    passes: ["git reset --keep HEAD"],
    verbs: ["reset"],
    applies: (call) => call.abbreviates("--hard", 4),
    answer: deny,
    what: "would discard all uncommitted changes",
    instead: `${STASH} \`git reset --keep <commit>\` moves the branch and keeps them.`,
  },
  {
    id: "git-reset-merge",
    purpose: "Asks before git reset --merge discards staged changes.",
    stops: [{ scenario: "git reset --merge, with a staged change" }],
    passes: ["git reset --merge"],
    verbs: ["reset"],
    applies: (call) => call.has("--merge"),
    answer: ask,
    what: "would discard staged changes",
    instead: "Use `git merge --abort` to leave a merge.",
  },
  {
    id: "git-restore-all",
    purpose: "Refuses to restore the whole work tree.",
    stops: ["git checkout ."],
    passes: ["git restore --staged ."],
    verbs: ["checkout", "restore", "switch"],
    applies: (call) => restoring(call) === "all",
    answer: deny,
    what: "would discard all uncommitted changes there",
    instead: STASH,
  },
  {
    id: "git-restore-files",
    purpose: "Asks before named files that have changes are restored.",
    stops: [{ scenario: "git restore src/app.ts, changed" }, {
      scenario: "git show HEAD:src/app.ts > src/app.ts, changed",
    }],
    passes: ["git restore src/app.ts"],
    verbs: ["checkout", "restore", "switch"],
    applies: (call) => restoring(call) === "files",
    answer: ask,
    what: "would discard uncommitted changes",
    instead: "Undo your own edits with a file tool, or use `git stash push -- <files>`.",
  },
  {
    id: "git-force-checkout",
    purpose: "Refuses a checkout that is forced over uncommitted changes.",
    stops: ["git checkout -f main", "git read-tree --reset -u HEAD"],
    passes: ["git checkout main"],
    verbs: ["checkout", "restore", "switch", "read-tree", "checkout-index"],
    applies: forcesCheckout,
    answer: deny,
    what: "would discard uncommitted changes",
    instead: STASH,
  },
  {
    id: "git-clean-all",
    purpose: "Refuses to delete all untracked files.",
    stops: ["git clean -xdf"],
    passes: ["git clean -n"],
    verbs: ["clean"],
    applies: (call) => cleans(call) && !namesPaths(call),
    answer: deny,
    what: "would delete untracked files for good",
    instead: LIST_FIRST,
  },
  {
    id: "git-clean-paths",
    purpose: "Asks before the untracked files under named paths are deleted.",
    stops: [{ scenario: "git clean -fd notes/, with a draft" }],
    passes: ["git clean -fd src/"],
    verbs: ["clean"],
    applies: (call) => cleans(call) && namesPaths(call),
    answer: ask,
    what: "would delete untracked files for good",
    instead: LIST_FIRST,
  },
  {
    id: "git-stash-clear",
    purpose: "Refuses to delete every stash.",
    stops: ["git stash clear"],
    passes: ["git stash list"],
    verbs: ["stash"],
    applies: ({ operands }) => operands[0] === "clear",
    answer: deny,
    what: "would delete every stash",
    instead: "Leave them, or ask the user.",
  },
  {
    id: "git-stash-drop",
    purpose: "Asks before a stash is dropped.",
    stops: ["git stash drop"],
    passes: ["git stash pop"],
    verbs: ["stash"],
    applies: ({ operands }) => operands[0] === "drop",
    answer: ask,
    what: "would delete stashed work",
    instead: "`git stash pop` applies a stash and then drops it.",
  },
  {
    id: "git-remove-worktree",
    purpose: "Asks before a work tree that has changes is removed by force.",
    stops: [{ scenario: "git worktree remove --force ../tree, changed" }],
    passes: [{ scenario: "git worktree remove --force ../tree, clean" }],
    verbs: ["worktree"],
    applies: (call) => call.operands[0] === "remove" && forced(call) && !call.operands[1]?.includes(MKTEMP),
    answer: ask,
    what: "would delete a work tree with its uncommitted changes",
    instead: "Without --force, git removes it only when it is clean.",
  },
  {
    id: "git-rm-force",
    purpose: "Asks before git rm -f deletes files that have changes.",
    stops: [{ scenario: "git rm -f src/app.ts, changed" }],
    passes: ["git rm -f src/app.ts"],
    verbs: ["rm"],
    applies: (call) => forced(call) && !call.has("--cached"),
    answer: ask,
    what: "would delete files with their uncommitted changes",
    instead: "Without -f, git removes them only when they are committed.",
  },
  {
    id: "git-submodule-force",
    purpose: "Asks before submodules that have changes are updated or removed by force.",
    stops: [{ scenario: "git submodule update --force, changed" }],
    passes: ["git submodule update --force"],
    verbs: ["submodule"],
    applies: (call) => /^(?:deinit|update)$/.test(call.operands[0]) && forced(call),
    answer: ask,
    what: "would discard changes in submodules",
    instead: "Leave out --force.",
  },
];
