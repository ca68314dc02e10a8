import { rmSync, symlinkSync } from "node:fs";
import { bash, type Detailed, guardSelftest, tool } from "#kit/guard_cases.ts";
import type { Scratch } from "#kit/testing/scratch.ts";
import type { Note } from "../../lib/nudges/work_notes.ts";
import { hook } from "./destructive_guard.ts";

function remoteBranches(project: Scratch): void {
  project.git("update-ref", "refs/remotes/origin/merged", "HEAD");
  project.git("update-ref", "refs/remotes/origin/lone", project.git("commit-tree", "-m", "Lone", "HEAD^{tree}").trim());
}

const [WORK, FILES] = ["../../lib/losses/git_work.ts", "../../lib/losses/files.ts"];

type SetUp = (project: Scratch) => unknown;

const changed: SetUp = (project) => project.write({ "src/app.ts": "export const unsaved = 1;\n" });
const staged: SetUp = (project) => (changed(project), project.git("add", "src"));
const draft: SetUp = (project) => project.write({ "notes/draft.md": "A day's work\n" });
const lone: SetUp = (project) =>
  project.git("branch", "lone", project.git("commit-tree", "-p", "HEAD", "-m", "Lone", "HEAD^{tree}").trim());
const tree: SetUp = (project) => project.git("worktree", "add", "-q", "--detach", "../tree");
const changedTree: SetUp = (project) => (tree(project), project.write({ "../tree/src/app.ts": "unsaved\n" }));
const unreadable: SetUp = (project) => project.write({ ".git/index": "damaged" });
const nested: SetUp = (project) => {
  project.write({ "ignored/lib/a.txt": "a\n" });
  for (const args of [["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]]) {
    project.git("-C", "ignored/lib", ...args);
  }
};
const squashed: SetUp = (project) => {
  project.git("switch", "-qc", "done");
  changed(project);
  project.commit();
  project.git("switch", "-q", "main");
  project.git("merge", "-q", "--squash", "done");
  project.git("commit", "-qm", "Squash");
};
const submodule: SetUp = (project) => {
  project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", project.root, "lib");
  project.write({ "lib/README.md": "unsaved\n" });
};

/** The session has a note of a call, and with `found`, began when those paths were already uncommitted. */
const noted = (setUp: SetUp, note: (root: string) => Partial<Note>, ...found: string[]): SetUp => (project) => {
  const start = { v: 1, top: project.root, dirty: Object.fromEntries(found.map((path) => [path, null])) };
  const line = JSON.stringify({ v: 1, at: Date.now(), ...note(project.root) });
  project.write({
    ".git/riegel/state/work/s/start.json": JSON.stringify(start),
    ".git/riegel/state/work/s/notes.jsonl": line,
  });
  setUp(project);
};
const wrote = (path: string) => (root: string): Partial<Note> => ({ edits: [`${root}/${path}`] });

const when = (name: string, before: SetUp, ...says: string[]): Detailed => ({
  name,
  before,
  call: bash(name.replace(/, [^,]*$/, "")),
  says: says.length ? says : undefined,
});

guardSelftest(import.meta, hook, {
  files: { ".env": "API_KEY=0123456789\n", "../home/.cache/uv/a": "a", "../home/.npm/a": "a" },
  deny: [
    { name: "git reset --hard", call: bash("git reset --hard"), says: ["discard all", "git stash push"] },
    "git reset --har HEAD",
    ["ssh web 'cd /srv/app && git reset --hard'", "on web"],
    when("git diff | git apply -R, changed", changed, "src/app.ts"),
    when("git archive HEAD | tar -x, changed", changed),
    ["git checkout .", "`git checkout .` would discard all uncommitted changes there"],
    ["git checkout -f main", "would discard uncommitted changes"],
    ["git clean -xdf", "untracked files for good", "git clean -n"],
    ["git stash clear", "every stash", "ask the user"],
    ["git push origin +topic", "the remote's history", "--force-with-lease"],
    ["git push --mirror", "refs on the remote", "by name"],
    ["git filter-branch --tree-filter true", "would rewrite", "Add a new commit"],
    ["git reflog expire --all", "lost commits", "Leave the reflog"],
    ["git gc --prune=now", "unreachable commits", "plain `git gc`"],
    ["rm -rf .", "rm would delete .: that is the whole project", "only what you made"],
    ["rm -rf .git", "the repository's history"],
    "rm .git/HEAD",
    "rm -rf ..",
    "rm -rf /tmp",
    "rm -r ~/Documents",
    "rm -r ~/.cache/../Documents ~/.cache/uv",
    "rm -rf /usr/local/$name",
    ["find /etc -name '*.bak' -delete", "would delete files in /etc: that is outside"],
    "rsync -a --delete empty/ /srv/www/",
    "python3 -c \"import shutil, os; shutil.rmtree(os.path.expanduser('~/x'))\"",
    ["dd if=/dev/zero of=/dev/sda", "dd would overwrite the disk /dev/sda", "Leave disks"],
    "sudo mkfs.ext4 /dev/nvme0n1p1",
    "cat image.iso > /dev/disk2",
    "git checkout --force main",
    "git switch --discard-changes main",
    "git -C src restore ..",
    "git -C src restore .",
    "git push -f --tags",
    "git push --force --tags",
    "git push origin main +topic",
    "git push --prune origin",
    "git -c clean.requireForce=false clean",
    "git -c gc.pruneExpire=now gc",
    ["git prune", "unreachable commits", "plain `git gc`"],
    ["git read-tree --reset -u HEAD", "would discard uncommitted"],
    ["git checkout-index -af", "would discard uncommitted"],
    "git init && git reset --hard",
    "git worktree add ../new && git -C ../new stash clear",
    "git clone . ../copy && cd ../other && git reset --hard",
    "git add ../other && cd ../other && git reset --hard",
    'cd "$(mktemp -d)" && git push -f origin topic',
    "rm -r .git/objects/pack",
    "rm .git/refs/heads/main",
    "find .git -name HEAD -delete",
    ["rm -rf ~", "the home folder"],
    ["find ~ -name '*.bak' -delete", "outside the project"],
    ["rm -rf /var/tmp", "a whole temp folder"],
    {
      name: "through a link to the project",
      before: ({ root }) => symlinkSync(root, `${root}/self`),
      call: bash("rm -rf self/"),
    },
    ...["xvda", "mmcblk0", "md0", "dm-0", "loop0", "nbd0", "vg00/root"].map((disk) => `shred /dev/${disk}`),
  ],
  ask: [
    when("git restore src/app.ts, changed", changed, "would discard uncommitted changes: src/app.ts", "a file tool"),
    when("git checkout HEAD -- src, staged", staged),
    when("git checkout $(git diff --name-only), changed", changed),
    when("git restore src/app.ts, unreadable", unreadable, "git cannot say"),
    when("git show HEAD:src/app.ts > src/app.ts, changed", changed, "src/app.ts"),
    when("git diff src/app.ts | patch -R -p1, changed", changed),
    when("git branch -D lone", lone, "1 commit that only lone has", "git branch -d"),
    when("git branch -f lone HEAD", lone, "replace a branch", "new name"),
    when("git checkout -B lone", lone),
    when("git switch -C lone", lone),
    when("git update-ref refs/heads/lone HEAD", lone),
    when(": > src/app.ts, changed", changed),
    "ssh web 'rm -rf ~/*'",
    "npx vercel env pull .env",
    when("git branch -M main lone", lone),
    when("git update-ref -d refs/heads/lone", lone, "delete a ref"),
    when(
      "git branch -D lone twin, each holding the other",
      (project) => (lone(project), project.git("branch", "twin", "lone")),
    ),
    when("git stash drop, with a stash", (project) => (changed(project), project.git("stash", "-qm", "Idea")), "Idea"),
    when("git clean -fd notes/, with a draft", draft, "notes"),
    when("git reset --merge, with a staged change", staged, "src/app.ts", "git merge --abort"),
    when("git stash push -u -- README.md && rm -rf src, changed", changed, "src/app.ts"),
    when("git stash -u && git stash pop && rm -rf src, changed", changed, "src/app.ts"),
    when("git add -A README.md && git commit -m a && rm -rf src, changed", changed, "src/app.ts"),
    when("git merge lone; git merge --abort; git branch -D lone", lone, "1 commit"),
    when("git rm -f src/app.ts, changed", changed, "Without -f"),
    when("git submodule update --force, changed", submodule, "submodules: lib"),
    when("git worktree remove --force ../tree, changed", changedTree, "tree/src/app.ts", "Without --force"),
    when("rm -rf ../tree, changed", changedTree, "tree/src/app.ts"),
    when("rm -rf src, with the user's change", changed, "rm would delete uncommitted work: src/app.ts"),
    when("rm -rf src, unreadable", unreadable, "git cannot say"),
    when("rm -rf src, changed before the session too", noted(changed, wrote("src/app.ts"), "src/app.ts")),
    when("rm -rf notes, made after the session's call", noted(draft, () => ({ from: Date.now() - 9000, ms: 10 }))),
    when("find . -name '*.md' -delete, with a draft", draft, "notes/draft.md"),
    when("rm -r api, with a .env in it", (project) => project.write({ "api/.env": "A=1" }), "api/.env"),
    {
      name: "a nested repository with unpushed commits",
      before: nested,
      call: bash("rm -rf ignored"),
      says: "1 unpushed commit",
    },
    ["echo A=1 > .env", "would replace .env", "cp -n"],
    "[ -f .env ] && cp .env.example .env",
    { name: "Write .env", call: tool("Write", { file_path: ".env", content: "A=1" }) },
    "git tag -l | xargs git push origin --delete",
    when("git branch --delete --force absent lone", lone, "only lone has"),
    "git switch -c new && git commit -am a && git switch - && git branch -D new",
    when("git branch -m lone old && git branch -D old", lone),
    "git branch -D @{-1}",
    "git push --delete origin v1.0",
    when("git mv src/app.ts b.ts && git restore b.ts, changed", changed),
    when("git branch -D absent, unreadable", (project) => project.write({ ".git/packed-refs": "damaged" })),
    when("git restore absent.ts, unreadable", unreadable, "git cannot say"),
    when("git worktree move ../tree ../b && git worktree remove -f ../b, changed", changedTree),
    "git stash -u && git stash drop",
    ["docker exec db rm -rf /var/lib/postgresql/data", "rm in db"],
    'docker run -v "$PWD":/app debian rm -rf /app/src',
    ["rm -rf ~/.cache/uv", "the cache", "Ask the user"],
    "rm -rf ~/.npm/ ~/Library/Caches/Yarn",
    ['rm -rf "$NEVER_SET"/*', "nothing sets", "${name:?}"],
    {
      name: "deleting an unmerged remote branch",
      before: remoteBranches,
      call: bash("git push origin main :lone"),
      says: ["no other ref", "Ask the user"],
    },
    when("git restore --pathspec-from-file=list, changed", changed),
    "git -C /elsewhere restore a",
    when("git branch -df lone", lone),
    'rm -rf "$NEVER_SET"/',
  ],
  pass: [
    // What the reasons suggest must itself pass.
    "git stash push",
    "git checkout -- src/app.ts README.md; git diff | git apply -R; git show HEAD:src/app.ts > src/app.ts",
    "git branch -M main before-riegel; git rm -f src/app.ts; rm -rf src README.md",
    when("git restore src/app.ts, staged", staged),
    when("git restore absent.ts; git checkout absent -- README.md, changed", changed),
    "git branch -D absent; git update-ref -d refs/heads/gone; git worktree remove --force ../absent",
    "git fetch origin pull/7/head:refs/pr && git update-ref -d refs/pr",
    when("git restore README.md, with another file changed", changed),
    when("git diff HEAD~1 HEAD | git apply -R, changed", changed),
    when("git diff > a.patch && git apply -R a.patch, changed", changed),
    when("git branch -D done, squashed", squashed),
    when("git merge lone && git branch -D lone", lone),
    when("git worktree remove --force ../tree, clean", tree),
    when("rm -rf ../tree, clean", tree),
    when("git add -A && git commit -m a && rm -rf src, changed", changed),
    when("git add src && git commit -m a && rm -rf src, changed", changed),
    when("git stash push -u -m wip && rm -rf src, changed", changed),
    when("git stash -u -- src && rm -rf src, changed", changed),
    when("cp -r src /tmp/src && rm -rf src, changed", changed),
    when(
      "find . -name '*.log' -delete, with a draft and a log",
      (project) => (draft(project), project.write({ "a.log": "a" })),
    ),
    when(
      "rm -rf dist node_modules, which git does not ignore",
      (project) => project.write({ "dist/a.js": "a", "node_modules/a.js": "a" }),
    ),
    when("rm -rf notes, made during the session's call", noted(draft, () => ({ from: Date.now(), ms: 60_000 }))),
    { name: "rm -rf of what the session wrote", before: noted(changed, wrote("src/app.ts")), call: bash("rm -rf src") },
    "cp .env .env.backup && cp .env.example .env",
    "if [[ ! -f .env ]]; then cp .env.example .env; fi; cp .env.example .env.local",
    "docker run debian rm -rf /etc; ssh web 'rm -rf /srv/app/node_modules /srv/app/dist'",
    "git stash push -- src/app.ts",
    "git reset --keep HEAD",
    "git push --force-with-lease",
    "git clean -n",
    "git branch -d topic",
    "git gc",
    "git merge --abort",
    'rm -rf "${NEVER_SET:?}"/*',
    "git checkout before-riegel",
    "git checkout --theirs src/app.ts",
    "git restore --staged src/app.ts",
    "git branch -M main",
    "git branch -f fresh HEAD",
    "git clone . ../copy && cd ../copy && git reset --hard HEAD~1",
    'cd "$(mktemp -d)" && git init && git reset --hard',
    "rm -rf node_modules dist",
    "rm -rf /tmp/build-1",
    "rm -rf ~/.cache/absent",
    'rm -rf "$BUILD"',
    "rm ~/notes.txt",
    'tree=$(mktemp -d); git worktree add "$tree"; git worktree remove --force "$tree"',
    "rm -f .git/index.lock",
    "mv ~/a ~/b",
    "find . -name '*.orig' -delete",
    "dd if=/dev/zero of=disk.img count=1",
    "fdisk -l /dev/sda",
    { name: "deleting a merged remote branch", before: remoteBranches, call: bash("git push origin --delete merged") },
    "git checkout --ours . && git checkout --merge . && git checkout -m .",
    "git restore --staged --pathspec-from-file=list; git restore -S --pathspec-from-file=list",
    "git filter-repo --analyze; git filter-repo --version",
    "git clean -i; git gc --prune=2.weeks.ago; git reflog",
    "git worktree remove ../tree; git worktree add -f ../tree",
    "git rm src/app.ts; git rm -f --cached src/app.ts",
    "git submodule update; git submodule add -f url",
    "git update-ref refs/heads/topic HEAD; git read-tree --reset HEAD; git read-tree -mu HEAD",
    "git checkout-index -a; git checkout-index -af --prefix=out/",
    "git branch -m main before-riegel",
    "git worktree add --detach ../new && git -C ../new clean -fdx",
    "git init ../new && cd ../new && git reset --hard",
    "mkdir ../new && cd ../new && git init && git reset --hard",
    "rm .git/refs/heads/main.lock .git/COMMIT_EDITMSG ~/.gitconfig",
    "find /var/tmp -name '*.bak' -delete",
    "chmod 660 /dev/sda; echo x > /dev/ttyUSB0; echo x > /dev/shm/dev/sda",
    { name: "pushing an unmerged branch", before: remoteBranches, call: bash("git push origin lone :unknown") },
    {
      name: "a link to the project",
      before: ({ root }) => symlinkSync(root, `${root}/self`),
      call: bash("rm -rf self"),
    },
    {
      name: "a project without git",
      before: ({ root }) => rmSync(`${root}/.git`, { recursive: true }),
      call: bash("rm -rf src"),
    },
  ],
  sabotages: [
    { edit: ['call.abbreviates("--hard", 4)', "false"], in: WORK, breaks: ["git reset --hard"] },
    { edit: ["if (everything)", "if (false)"], in: WORK, breaks: ["git checkout ."] },
    { edit: ['kind !== "temp"', "true"], in: FILES, breaks: ["rm -rf /tmp/build-1"] },
    {
      edit: ['if (kind === "project") return undefined;', "return undefined;"],
      in: FILES,
      breaks: ["rm -r ~/Documents", "rm -rf /usr/local/$name"],
    },
    { edit: ["if (access.moved) return [];", ""], in: FILES, breaks: ["mv ~/a ~/b"] },
    { edit: ["stake !== undefined", "true"], breaks: ["git restore README.md, with another file changed"] },
    {
      edit: ["found.has(each)", "false"],
      in: "../../lib/losses/own_work.ts",
      breaks: ["rm -rf src, changed before the session too"],
    },
    { edit: ["DISK.test(path)", "false"], in: FILES, breaks: ["cat image.iso > /dev/disk2"] },
  ],
});
