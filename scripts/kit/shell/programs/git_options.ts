/**
 * Git takes any unambiguous beginning of a long option for that option. This spells such options out.
 *
 * ```ts
 * spelledOut("push", ["--mir", "-o", "--mir"]); // ["--mirror", "-o", "--mir"]
 * ```
 */
import { parseOptions } from "../options.ts";

/** What `git <verb> --git-completion-helper-all` lists in git 2.39 or 2.56. One that ends in `=` takes a value. */
export const LONG_OPTIONS: Record<string, string> = {
  add: "dry-run verbose interactive patch edit force update renormalize intent-to-add all ignore-removal " +
    "refresh ignore-errors ignore-missing sparse chmod= warn-embedded-repo pathspec-from-file= " +
    "pathspec-file-nul auto-advance unified= inter-hunk-context= resolved",
  am: "interactive binary 3way quiet signoff utf8 keep keep-non-patch message-id keep-cr scissors " +
    "quoted-cr= whitespace= ignore-space-change ignore-whitespace directory= exclude= include= " +
    "patch-format= reject resolvemsg= continue resolved skip abort quit show-current-patch " +
    "allow-empty committer-date-is-author-date ignore-date rerere-autoupdate gpg-sign empty= rebasing " +
    "retry verify",
  apply: "exclude= include= stat allow-binary-replacement binary numstat summary check index intent-to-add " +
    "cached unsafe-paths apply 3way build-fake-ancestor= whitespace= ignore-space-change " +
    "ignore-whitespace reverse unidiff-zero reject allow-overlap verbose quiet inaccurate-eof recount " +
    "directory= allow-empty add ours theirs union",
  branch: "verbose quiet track set-upstream set-upstream-to= unset-upstream color remotes contains with " +
    "without abbrev all delete move copy list show-current create-reflog edit-description force " +
    "merged column sort= points-at= ignore-case recurse-submodules format= omit-empty delete-merged= " +
    "dry-run forked=",
  checkout: "guess overlay quiet recurse-submodules progress merge conflict= detach track force orphan= " +
    "overwrite-ignore ignore-other-worktrees ours theirs patch ignore-skip-worktree-bits " +
    "pathspec-from-file= pathspec-file-nul auto-advance unified= inter-hunk-context=",
  "checkout-index": "all ignore-skip-worktree-bits force quiet index stdin temp prefix= stage= create",
  "cherry-pick": "quit continue abort skip cleanup= edit signoff mainline= rerere-autoupdate strategy= " +
    "strategy-option= gpg-sign ff allow-empty allow-empty-message keep-redundant-commits commit " +
    "empty=",
  clean: "quiet dry-run force interactive exclude=",
  commit: "quiet verbose file= author= date= message= reedit-message= reuse-message= fixup= squash= " +
    "reset-author trailer= signoff template= edit cleanup= status gpg-sign all include interactive " +
    "patch only dry-run short branch ahead-behind porcelain long null amend untracked-files " +
    "pathspec-from-file= pathspec-file-nul allow-empty allow-empty-message verify post-rewrite " +
    "unified= inter-hunk-context=",
  fetch: "verbose quiet all set-upstream append atomic upload-pack= force multiple tags jobs= prefetch " +
    "prune prune-tags recurse-submodules dry-run write-fetch-head keep update-head-ok progress depth= " +
    "shallow-since= shallow-exclude= deepen= unshallow refetch submodule-prefix= " +
    "recurse-submodules-default= update-shallow refmap= server-option= ipv4 ipv6 negotiation-tip= " +
    "negotiate-only filter= auto-maintenance auto-gc show-forced-updates write-commit-graph stdin " +
    "porcelain negotiation-restrict= negotiation-include=",
  gc: "quiet prune cruft aggressive auto force keep-largest-pack max-cruft-size= detach expire-to= " +
    "skip-foreground-tasks",
  merge: "stat summary log squash commit edit cleanup= ff ff-only rerere-autoupdate verify-signatures " +
    "strategy= strategy-option= message= file into-name= verbose quiet abort quit continue " +
    "allow-unrelated-histories progress gpg-sign autostash overwrite-ignore signoff verify " +
    "compact-summary",
  mv: "verbose dry-run force sparse",
  prune: "dry-run verbose progress expire= exclude-promisor-objects",
  pull: "verbose quiet progress recurse-submodules rebase stat summary log signoff squash commit edit " +
    "cleanup= ff ff-only verify verify-signatures autostash strategy= strategy-option= gpg-sign " +
    "allow-unrelated-histories all append upload-pack= force tags prune jobs dry-run keep depth= " +
    "shallow-since= shallow-exclude= deepen= unshallow update-shallow refmap= server-option= ipv4 " +
    "ipv6 negotiation-tip= show-forced-updates set-upstream compact-summary negotiation-restrict= " +
    "negotiation-include=",
  push: "verbose quiet repo= all mirror delete tags dry-run porcelain force force-with-lease " +
    "force-if-includes recurse-submodules= thin receive-pack= exec= set-upstream progress prune " +
    "follow-tags signed atomic push-option= ipv4 ipv6 verify branches",
  "read-tree": "index-output= empty verbose trivial aggressive reset prefix= exclude-per-directory= dry-run " +
    "debug-unpack recurse-submodules quiet sparse-checkout super-prefix=",
  rebase: "onto= keep-base quiet verbose signoff committer-date-is-author-date reset-author-date " +
    "ignore-date ignore-whitespace whitespace= force-rebase continue skip abort quit edit-todo " +
    "show-current-patch apply merge interactive preserve-merges rerere-autoupdate empty= keep-empty " +
    "autosquash update-refs gpg-sign autostash exec= allow-empty-message rebase-merges fork-point " +
    "strategy= strategy-option= root reschedule-failed-exec reapply-cherry-picks verify stat ff " +
    "trailer=",
  reset: "quiet mixed soft hard merge keep recurse-submodules patch intent-to-add pathspec-from-file= " +
    "pathspec-file-nul refresh auto-advance unified= inter-hunk-context=",
  restore: "source= staged worktree ignore-unmerged overlay quiet recurse-submodules progress merge " +
    "conflict= ours theirs patch ignore-skip-worktree-bits pathspec-from-file= pathspec-file-nul " +
    "unified= inter-hunk-context=",
  revert: "quit continue abort skip cleanup= edit signoff mainline= rerere-autoupdate strategy= " +
    "strategy-option= gpg-sign reference commit",
  rm: "dry-run quiet cached force ignore-unmatch sparse pathspec-from-file= pathspec-file-nul",
  switch: "create= force-create= guess discard-changes quiet recurse-submodules progress merge conflict= " +
    "detach track force orphan= overwrite-ignore ignore-other-worktrees",
  tag: "list delete verify annotate message= file= edit sign cleanup= local-user= force create-reflog " +
    "column contains with without merged sort= points-at format= color ignore-case trailer= " +
    "omit-empty",
  "update-ref": "stdin create-reflog deref batch-updates",
  "stash push": "keep-index staged patch quiet include-untracked all message= pathspec-from-file= " +
    "pathspec-file-nul auto-advance unified= inter-hunk-context=",
  "worktree remove": "force",
  "worktree add": "force detach checkout lock reason= quiet track guess-remote orphan relative-paths",
};

const MESSAGE = "-m --message -F --file";
const MERGING = "-s --strategy -X --strategy-option -S?";

/** For each verb, the other options that take a value. */
const VALUED: Record<string, string> = {
  commit: "-m -F -C -c -t -u? -S?",
  merge: `${MESSAGE} ${MERGING}`,
  pull: MERGING,
  rebase: `${MERGING} -x`,
  "cherry-pick": "-m -X",
  revert: "-m -X",
  tag: `${MESSAGE} -u`,
  notes: MESSAGE,
  stash: "-m --message",
  push: "-o",
  checkout: "-b -B",
  switch: "-c -C",
  restore: "-s",
  clean: "-e",
  branch: "-u --contains",
  worktree: "-b -B",
  config: "-f --file --type --default",
  apply: "-p",
  clone: "-b --branch --depth -o -c --config --filter --reference -j --separate-git-dir --template",
  archive: "-o --output --format --prefix",
  "update-ref": "-m",
  log: "-S -G -n -L --grep --author --output",
  grep: "-e -f -A -B -C -m",
};

const entry = (table: Record<string, string>, key: string): string => Object.hasOwn(table, key) ? table[key] : "";

/** `git stash` without a subcommand pushes. */
function longOptions(verb: string, [first = "-"]: string[]): string[] {
  const names = entry(LONG_OPTIONS, verb) || entry(LONG_OPTIONS, `${verb} ${first[0] === "-" ? "push" : first}`);
  return names ? names.split(" ") : [];
}

/** The options that take a value, as `parseOptions` wants them. */
export function valuedOptions(verb: string, args: string[]): string {
  const long = longOptions(verb, args).filter((name) => name.endsWith("="));
  return [entry(VALUED, verb), ...long.map((name) => `--${name.slice(0, -1)}`)].join(" ");
}

/** Of several that fit, git refuses to choose, but an older git may know only one. The shortest is the usual one. */
function fullName(typed: string, options: string[]): string {
  const names = options.map((name) => name.replace(/=$/, ""));
  const fitting = [...names, ...names.map((name) => `no-${name}`)].filter((name) => name.startsWith(typed));
  return fitting.sort((a, b) => +a.startsWith("no-") - +b.startsWith("no-") || a.length - b.length)[0] ?? typed;
}

export function spelledOut(verb: string, args: string[]): string[] {
  const options = args.some((arg) => arg.startsWith("--")) ? longOptions(verb, args) : [];
  if (options.length === 0) return args;
  const valued = valuedOptions(verb, args);
  const words = [...args];
  for (let at = 0; at < words.length && words[at] !== "--"; at++) {
    if (words[at][0] !== "-") continue;
    words[at] = words[at].replace(/^--(\w[\w-]*)(?==|$)/, (_, typed) => `--${fullName(typed, options)}`);
    const takesNext = parseOptions([words[at], "next"], valued).operands.length === 0;
    if (takesNext) at++;
  }
  return words;
}
