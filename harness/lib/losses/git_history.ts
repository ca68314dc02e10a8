/** Git commands that lose commits, here or on a remote. Where several rules apply, the first one speaks. */
import { isKnown } from "#kit/activity.ts";
import { type GitCall, pushedRefs, pushPlan, repositoryOf } from "#kit/git.ts";
import { git } from "#kit/git/process.ts";
import { refsBelow } from "#kit/git/repository.ts";
import { ask, deny } from "#kit/hook.ts";
import { ASK_USER, forced, type GitRule } from "./git_rule.ts";

function orphansCommits(call: GitCall, calls: GitCall[]): boolean {
  return pushedRefs(call, calls).some(({ remote, source, name }) => {
    const ref = `refs/remotes/${remote}/${name}`;
    if (source !== "" || !isKnown(ref) || !repositoryOf(call)) return false;
    return git(call.cwd, ["for-each-ref", "--format=%(refname)", "--contains", ref])?.trim() === ref;
  });
}

/** The branch that `branch -f`, `branch -M`, `checkout -B`, `switch -C` or `update-ref` replaces, and what it then points at. */
export function replacedBranch(call: GitCall): { name: string; start: string } | undefined {
  const { verb, operands: [first, second] } = call;
  const [name, start = "HEAD"] = verb === "update-ref"
    ? second === undefined || call.has("-d") ? [] : [/^refs\/heads\/(.*)/.exec(first)?.[1], second]
    : verb !== "branch"
    ? [call.value("-B", "-C", "--force-create"), first]
    : call.has("-M", "-C")
    ? second === undefined ? [first] : [second, first]
    : forced(call) && !call.has("-d", "-D", "--delete")
    ? [first, second]
    : [];
  const repository = name === undefined ? undefined : repositoryOf(call);
  return repository && refsBelow(repository, "refs/heads/").includes(`refs/heads/${name}`)
    ? { name: name!, start }
    : undefined;
}

/** A name that cannot be known is a tag's if it comes from a list of tags. */
function deletesTags(call: GitCall, calls: GitCall[]): boolean {
  const deleted = pushedRefs(call, calls).filter(({ source }) => source === "").map(({ name }) => name);
  const repository = deleted.length ? repositoryOf(call) : undefined;
  const tags = repository ? refsBelow(repository, "refs/tags/") : [];
  const lists = calls.some(({ verb, run, args }) => run.isCaptured && (verb === "tag" || args.includes("--tags")));
  return deleted.some((name) =>
    name.startsWith("refs/tags/") || tags.includes(`refs/tags/${name}`) || call.operands.includes("tag") ||
    (isKnown(name) ? /^v?\d+\.\d+\.\d+|^v\d+\.\d+$/.test(name) : lists)
  );
}

export const GIT_HISTORY_RULES: GitRule[] = [
  {
    id: "git-push-mirror",
    purpose: "Refuses a push that deletes or overwrites refs that it does not name.",
    stops: ["git push --mirror"],
    passes: ["git push --all"],
    verbs: ["push"],
    applies: (call, calls) => call.has("--prune") || pushPlan(call, calls).mirrors,
    answer: deny,
    what: "would delete or overwrite refs on the remote",
    instead: "Push the branches that you mean by name.",
  },
  {
    id: "git-push-force",
    purpose: "Refuses a forced push without a lease.",
    stops: ["git push origin +topic"],
    passes: ["git push --force-with-lease"],
    verbs: ["push"],
    applies: (call, calls) => call.has("-f", "--force") || pushedRefs(call, calls).some(({ force }) => force === "yes"),
    answer: deny,
    what: "would overwrite the remote's history unseen",
    instead: "Use `git push --force-with-lease` on a branch of your own.",
  },
  {
    id: "git-delete-remote-branch",
    purpose: "Asks before a remote branch is deleted whose commits no other ref has.",
    stops: [{ scenario: "deleting an unmerged remote branch" }],
    passes: [{ scenario: "deleting a merged remote branch" }],
    verbs: ["push"],
    applies: orphansCommits,
    answer: ask,
    what: "would delete a remote branch whose commits no other ref holds",
    instead: ASK_USER,
  },
  {
    id: "git-delete-remote-tag",
    purpose: "Asks before a tag is deleted on a remote.",
    stops: ["git push origin :refs/tags/v1"],
    passes: ["git tag -d v1"],
    verbs: ["push"],
    applies: deletesTags,
    answer: ask,
    what: "would delete a published tag, which releases and builds may rest on",
    instead: ASK_USER,
  },
  {
    id: "git-delete-branch",
    purpose: "Asks before a branch is deleted whose commits no other ref has.",
    stops: [{ scenario: "git branch -D lone" }],
    passes: ["git branch -D before-riegel"],
    verbs: ["branch"],
    applies: (call) => call.has("-D") || (call.has("-d", "--delete") && forced(call)),
    answer: ask,
    what: "would delete a branch that is not merged",
    instead: "`git branch -d` deletes it once it is merged.",
  },
  {
    id: "git-replace-branch",
    purpose: "Asks before a branch is moved by force off commits that no other ref has.",
    stops: [{ scenario: "git branch -f lone HEAD" }, { scenario: "git checkout -B lone" }],
    passes: ["git checkout -B before-riegel"],
    verbs: ["branch", "checkout", "switch", "update-ref"],
    applies: (call) => !!replacedBranch(call),
    answer: ask,
    what: "would replace a branch, and lose its commits",
    instead: "Use a new name.",
  },
  {
    id: "git-delete-ref",
    purpose: "Asks before git update-ref deletes a ref whose commits no other has.",
    stops: [{ scenario: "git update-ref -d refs/heads/lone" }],
    passes: ["git update-ref -d refs/heads/before-riegel"],
    verbs: ["update-ref"],
    applies: (call) => call.has("-d"),
    answer: ask,
    what: "would delete a ref, and lose its commits",
    instead: ASK_USER,
  },
  {
    id: "git-rewrite-history",
    purpose: "Refuses filter-branch and filter-repo.",
    stops: ["git filter-branch --tree-filter true"],
    passes: ["git filter-repo --analyze"],
    verbs: ["filter-branch", "filter-repo"],
    applies: (call) => !call.has("--analyze", "--version"),
    answer: deny,
    what: "would rewrite the repository's history",
    instead: "Add a new commit, or leave this to the user.",
  },
  {
    id: "git-expire-reflog",
    purpose: "Refuses to delete reflog entries.",
    stops: ["git reflog expire --all"],
    passes: ["git reflog"],
    verbs: ["reflog"],
    applies: ({ operands }) => /^(?:expire|delete|drop)$/.test(operands[0]),
    answer: deny,
    what: "would delete the record by which lost commits are found",
    instead: "Leave the reflog; git expires it by itself.",
  },
  {
    id: "git-prune",
    purpose: "Refuses to delete unreachable commits at once.",
    stops: ["git gc --prune=now", "git prune"],
    passes: ["git gc"],
    verbs: ["gc", "prune"],
    applies: (call) =>
      call.verb === "prune" || /^(?:now|all)$/.test(call.value("--prune") ?? call.config.get("gc.pruneexpire") ?? ""),
    answer: deny,
    what: "would delete unreachable commits at once",
    instead: "Use plain `git gc`.",
  },
];
