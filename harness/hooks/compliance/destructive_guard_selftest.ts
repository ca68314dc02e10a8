import { bash, guardSelftest } from "#kit/guard_cases.ts";
import type { Scratch } from "#kit/scratch.ts";
import { hook } from "./destructive_guard.ts";

function remoteBranches(project: Scratch): void {
  project.git("update-ref", "refs/remotes/origin/merged", "HEAD");
  project.git("update-ref", "refs/remotes/origin/lone", project.git("commit-tree", "-m", "Lone", "HEAD^{tree}").trim());
}

guardSelftest(import.meta, hook, {
  deny: [
    { name: "git reset --hard", call: bash("git reset --hard"), says: "git stash push" },
    "git reset --har HEAD",
    "git checkout .",
    "git checkout -f main",
    "git clean -xdf",
    "git stash clear",
    "git push origin +topic",
    "git push --mirror",
    "git filter-branch --tree-filter true",
    "git reflog expire --all",
    "git gc --prune=now",
    "rm -rf .",
    "rm -rf .git",
    "rm .git/HEAD",
    "rm -rf ..",
    "rm -rf /tmp",
    "rm -r ~/Documents",
    "rm -rf /usr/local/$name",
    "find /etc -name '*.bak' -delete",
    "rsync -a --delete empty/ /srv/www/",
    "python3 -c \"import shutil, os; shutil.rmtree(os.path.expanduser('~/x'))\"",
    "dd if=/dev/zero of=/dev/sda",
    "sudo mkfs.ext4 /dev/nvme0n1p1",
    "cat image.iso > /dev/disk2",
  ],
  ask: [
    "git restore src/app.ts",
    "git checkout src/app.ts",
    "git branch -D topic",
    "git branch --delete --force topic",
    "git stash drop",
    "git worktree remove --force ../tree",
    'rm -rf "$NEVER_SET"/*',
    { name: "deleting an unmerged remote branch", before: remoteBranches, call: bash("git push origin :lone") },
  ],
  pass: [
    // What the reasons suggest must itself pass.
    "git stash push",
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
    'cd "$(mktemp -d)" && git init && git reset --hard',
    "rm -rf node_modules dist",
    "rm -rf /tmp/build-1",
    'rm -rf "$BUILD"',
    "rm ~/notes.txt",
    "rm -f .git/index.lock",
    "mv ~/a ~/b",
    "find . -name '*.orig' -delete",
    "dd if=/dev/zero of=disk.img count=1",
    "fdisk -l /dev/sda",
    { name: "deleting a merged remote branch", before: remoteBranches, call: bash("git push origin --delete merged") },
  ],
  sabotages: [
    { edit: ['call.abbreviates("--hard", 4)', "false"], breaks: ["git reset --hard"] },
    { edit: ["if (everything)", "if (false)"], breaks: ["git checkout ."] },
    { edit: ["...tempFolders(call.env), ", ""], breaks: ["rm -rf /tmp/build-1"] },
    {
      edit: ["if (own.includes(innermost)) return undefined;", "return undefined;"],
      breaks: ["rm -r ~/Documents", "rm -rf /usr/local/$name"],
    },
    { edit: ["if (access.moved) return [];", ""], breaks: ["mv ~/a ~/b"] },
    { edit: ["DISK.test(path)", "false"], breaks: ["cat image.iso > /dev/disk2"] },
  ],
});
