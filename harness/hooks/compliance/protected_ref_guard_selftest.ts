import { bash, type Detailed, guardSelftest } from "#kit/guard_cases.ts";
import { hook } from "./protected_ref_guard.ts";

const team = (command: string): Detailed => ({
  name: `team: ${command}`,
  files: { "harness/data/project.jsonc": '{ "profile": "team", "protected_refs": ["develop"] }' },
  call: bash(command),
});

guardSelftest(import.meta, hook, {
  deny: [
    "git push --force origin main",
    "git push --force-with-lease",
    "git push origin +HEAD:refs/heads/master",
    "git push -f origin release/2.0/hotfix",
    'git push -f origin "release/$version"',
    'git push -f origin "$(git branch --show-current)"',
    "git push --force --all",
    "git push origin :main",
    "git push origin --delete release/1",
    "git branch -D master",
    team("git commit -m x"),
    team("git merge topic"),
    team("git push"),
    team("git push origin topic:develop"),
    team("git switch -c topic && git switch main && git commit -m x"),
  ],
  pass: [
    "git commit -m x",
    "git push origin main",
    "git push --force-with-lease origin topic",
    "git push -f origin main:preview",
    "git push -f origin main-fix",
    "git push -f --dry-run origin main",
    "git push origin --delete topic",
    "git switch -c topic && git push --force-with-lease",
    team("git switch -c topic && git commit -m x && git push -u origin HEAD"),
    team("git pull"),
    team("git merge origin/main"),
    team("git push --tags"),
    team("cd /tmp/elsewhere && git commit -m x"),
  ],
  sabotages: [
    { edit: [', "release/*"', ""], breaks: ["git push origin --delete release/1"] },
    { edit: ['force !== "no"', 'force === "yes"'], breaks: ["git push --force-with-lease"] },
    { edit: ['profile === "team" && commits', "commits"], breaks: ["git commit -m x"] },
    { edit: ["...protected_refs", ""], breaks: ["team: git push origin topic:develop"] },
  ],
});
