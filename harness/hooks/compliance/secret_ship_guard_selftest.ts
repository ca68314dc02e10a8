import { truncateSync } from "node:fs";
import { bash, type Detailed, guardSelftest } from "#kit/guard_cases.ts";
import type { Scratch } from "#kit/testing/scratch.ts";
import { hook } from "./secret_ship_guard.ts";

const TOKEN = `ghp_${"aB3dE6".repeat(6)}`;
const LEAK = { "src/key.ts": `export const key = "${TOKEN}";\n` };

const pushed = (project: Scratch, remote = "origin") =>
  project.git("update-ref", `refs/remotes/${remote}/main`, "HEAD");
const leak = (project: Scratch) => (project.write(LEAK), project.commit());

/** What happens after `main` was last pushed. */
const STATES: Record<string, (project: Scratch) => unknown> = {
  committed: leak,
  untracked: (project) => project.write(LEAK),
  staged: (project) => (project.write(LEAK), project.git("add", ".")),
  modified: (project) => project.write({ "src/app.ts": TOKEN }),
  ignored: (project) => project.write({ ".env": TOKEN }),
  removed: (project) => (leak(project), project.git("rm", "-q", "src/key.ts"), project.commit()),
  mended: (project) => (leak(project), project.write({ "src/key.ts": "export {};\n" })),
  published: (project) => (leak(project), pushed(project), project.git("mv", "src/key.ts", "k.ts"), project.commit()),
  "on a backup": (project) => (leak(project), pushed(project, "backup")),
  "on topic"(project): void {
    project.git("switch", "-qc", "topic");
    leak(project);
    project.git("tag", "v1");
    project.git("switch", "-q", "main");
  },
  huge: (project) => (project.write({ "big.bin": "" }), truncateSync(`${project.root}/big.bin`, 2 ** 26 + 1)),
  unborn: (project) => (project.git("checkout", "-q", "--orphan", "first"), project.write(LEAK)),
  "in a work tree"(project): void {
    project.git("switch", "-qc", "topic");
    leak(project);
    project.git("switch", "-q", "main");
    project.git("worktree", "add", "-q", "../other tree", "topic");
  },
  clean: (project) => project.commit(),
};

const given = (state: string, command: string, ...says: string[]): Detailed => ({
  name: `${state}: ${command}`,
  before: (project) => (pushed(project), STATES[state](project)),
  call: bash(command),
  says,
});

guardSelftest(import.meta, hook, {
  deny: [
    given("committed", "git push", "src/key.ts: GitHub token", "command of its own"),
    given("committed", "cd src && git push -u origin HEAD:refs/heads/new"),
    given("committed", "git switch -c new && git push -u origin new"),
    given("committed", "git branch -M trunk && git push origin trunk"),
    given("committed", "git tag v2 && git push --tags"),
    given("committed", "git commit --amend -m x && git push"),
    given("committed", "git reset --soft HEAD~1 && git commit -m x && git push"),
    given("removed", "git push origin main", "git reset --soft"),
    given("mended", "git commit -am x && git push"),
    given("untracked", "git add . && git commit -m x && git push", "the new commit, src/key.ts"),
    given("untracked", "git switch -c new && git add src/*.ts && git commit -m x && git push origin new"),
    given("staged", "git commit -m x; git push"),
    given("modified", "git commit -am x && git push"),
    given("modified", "git commit -m x src/app.ts && git push"),
    given("ignored", "git add -f .env && git commit -m x && git push"),
    given("clean", `echo ${TOKEN} > k && git add k && git commit -m x && git push`),
    given("clean", `git commit --allow-empty -m ${TOKEN} && git push`, "its message"),
    given("on topic", "git push origin main +topic:other"),
    given("unborn", "git add -A && git commit -m x && git push -u origin first"),
    given("in a work tree", "git -C '../other tree' push"),
    given("on topic", "git push --all"),
    given("on topic", "git push --mirror"),
    given("on topic", "git push --tags"),
    given("on topic", "git push origin tag v1"),
    given("on topic", "git push origin 'refs/heads/*:refs/heads/x/*'"),
    given("on topic", "git merge topic && git push"),
    given("on topic", "git checkout topic && git push"),
  ],
  ask: [
    given("huge", "git add . && git commit -m x && git push", "big.bin: not checked"),
    given("on topic", 'git push origin "$(cat branch)"', "every branch was read"),
    given("on a backup", "git push origin main", "Another remote"),
  ],
  warn: [
    ['cd "$(mktemp -d)" && git push', "not checked for secrets", "spelled out"],
    "cd src && git init && git push",
    "git init src && git -C src push",
  ],
  pass: [
    "git push",
    "git push origin nothing",
    given("committed", "git push --dry-run"),
    given("committed", "echo git push"),
    given("committed", "git push origin HEAD~1:main"),
    given("committed", "git push origin :old && git push origin --delete main"),
    given("committed", "git rm --cached src/key.ts && git commit --amend --no-edit && git push"),
    given("mended", "git commit -a --amend --no-edit && git push"),
    given("mended", "git reset --soft HEAD~1 && git add src && git commit -m x && git push"),
    given("published", "git push"),
    given("untracked", "git commit -am x && git push"),
    given("untracked", "git add README.md && git commit -m x && git push"),
    given("untracked", "git push && git add . && git commit -m x"),
    given("untracked", "git add . && git reset src/key.ts && git commit -m x && git push"),
    given("untracked", "git switch -c new && git add . && git commit -m x && git push origin main"),
    given("staged", "git push"),
    given("staged", "git commit -m x README.md && git push"),
    given("ignored", "git add -A && git commit -m x && git push"),
    given("on topic", "git push"),
    given("on a backup", "git push backup main"),
    "git init && git push",
    "cd src && git status && git init other && git push && git init",
  ],
  sabotages: [
    { edit: ['["--remotes"], pending', '["--remotes"]'], breaks: ["staged: git commit -m x; git push"] },
    { edit: ['["--remotes"]', "[]"], breaks: ["published: git push"] },
    { edit: ["if (found.length)", "if (false)"], breaks: ["huge: git add . && git commit -m x && git push"] },
    { edit: ["!elsewhere", "true"], breaks: ["on a backup: git push origin main"] },
  ],
});
