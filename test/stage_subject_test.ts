// Holds each forecast against what git then really does, with a bare repository as the remote.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stagesIn } from "#kit/engine/shipping_stages.ts";
import { callOf } from "#kit/testing/payload_call.ts";
import { subjectsOf } from "../harness/lib/gate/shipped_trees.ts";
import { cleanEnv, commit, git, newRepository, run, tempFolder, write } from "./support/projects.ts";

/** One file each is staged, changed, deleted, new and ignored. `other` and its tag are ahead of the remote. */
function project() {
  const root = newRepository(join(tempFolder(), "my app"), { "gone.txt": "x\n", ".gitignore": ".env\ndist/\n" });
  const setup = "git init -q --bare ../remote.git && git remote add origin ../remote.git && git tag old && " +
    "git push -qu origin main old && git checkout -qb other && echo o > o.txt && git add . && git commit -qm o && " +
    "git tag -am v2 v2 && git checkout -q main && echo staged > README.md && git add README.md";
  expect(run("sh", ["-c", setup], { cwd: root }).status).toBe(0);
  write(root, { "src/app.ts": "changed\n", "src/new.ts": "new\n", ".env": "A=1\n" });
  rmSync(join(root, "gone.txt"));
  return root;
}

function judged(root, command, tool = { tool_name: "Bash", tool_input: { command } }) {
  const call = callOf({ hook_event_name: "PreToolUse", cwd: root, ...tool }, cleanEnv());
  return subjectsOf(stagesIn(call).at(-1), call);
}

const treeOf = (root, revision) => git(root, "rev-parse", `${revision}^{tree}`).trim();
const gitFolder = (root) => run("sh", ["-c", "find .git -type f | sort | xargs cksum"], { cwd: root }).stdout;

test.each([
  ["git push", "main"],
  ["git commit -m x && git push", "main"],
  ["git commit -am x && git push origin HEAD", "main"],
  ["git add -A && git commit -m x && git push", "main"],
  ["cd src && git add . && git commit -m x && git push", "main"],
  ["git -C src commit -m x app.ts && git push", "main"],
  ["git commit -m x -- gone.txt src && git push", "main"],
  ["git commit -m x src && git commit -m y && git push", "main"],
  ["git add src/new.ts && git commit -m x src/new.ts && git push", "main"],
  ["git commit -im x src && git push", "main"],
  ["git commit --amend --no-edit && git push -f", "main"],
  ["git commit --amend --only -m y && git push -f", "main"],
  ["git rm -q .gitignore && git commit -m x && git push", "main"],
  ["echo x > ../log; mkdir dist; echo x > dist/a; git commit -am x && git push", "main"],
  ["git commit -am x && echo later > src/app.ts && git push", "main"],
  ["git commit -am x && git push origin other", "other"],
  ["git switch -c topic && git commit -am x && git push -u origin topic", "topic"],
  ["git switch -c topic && git commit -am x && git push origin $(git branch --show-current)", "topic"],
  ["git checkout other && git push origin HEAD", "other"],
  ["git checkout - && git push origin HEAD", "other"],
  ["git branch -M trunk && git commit -m x && git push origin trunk", "trunk"],
  ["git push origin other:refs/heads/review", "review"],
  ["git push origin other~1:refs/heads/review :old", "review"],
  ["git push --all", "other"],
  ["git push --tags", "v2"],
  ["git push origin tag v2", "v2"],
  ["git commit -am x && git tag v3 && git push origin v3", "v3"],
  ["git config -l && git fetch && git stash && git push origin other", "other"],
])("%s", (command, ref) => {
  const root = project();
  const before = gitFolder(root);
  const subjects = judged(root, command);
  expect(gitFolder(root)).toBe(before);
  const [{ tree, env }] = subjects;
  expect(run("git", ["ls-tree", "-r", tree], { cwd: root, env }).status).toBe(0);
  expect(run("bash", ["-c", command], { cwd: root })).toMatchObject({ status: 0 });
  const branch = /^v\d/.test(ref) ? undefined : ref;
  expect(subjects).toMatchObject([{ top: root, tree: treeOf(join(root, "../remote.git"), ref), branch }]);
});

const shared = project();

test.each([
  ["echo x > src/app.ts && git commit -am x && git push", "echo's redirection"],
  ["npm run format && git add -A && git commit -m x && git push", "`npm run`"],
  ["git pull --rebase && git push", "`git pull`"],
  ["git merge other; git push", "`git merge`"],
  ["git rebase main other && git push origin other", "`git rebase`"],
  ["git reset --soft HEAD~1 && git push -f", "`git reset`"],
  ["git cherry-pick other && gh pr create", "`git cherry-pick`"],
  ["npm version patch && git push --follow-tags", "`npm version`"],
  ["npm version patch && npm publish", "`npm version`"],
  ["git checkout other && git commit -am x && git push", "`git checkout`"],
  ["git fetch && git push origin origin/main:x", "`git fetch`"],
  ["git add -p && git commit -m x && git push", "which changes"],
  ["git add missing && git commit -m x && git push", "would fail"],
  ["git commit -am x && git push origin HEAD~1:main", "HEAD~1"],
  ['git push origin "$(cat branch.txt)"', "cannot be known"],
  ["git --git-dir=../x push", "another repository"],
  ["git -C ../absent push", "not in a git repository"],
  ["sed -i s/a/b/ src/app.ts && vercel --prod", "sed"],
  ["gh api -X PUT repos/a/b/contents/x -f content=eA==", "git push"],
])("%s cannot be known", (command, why) => {
  expect(judged(shared, command)).toMatchObject([{ unknown: expect.stringContaining(why) }]);
});

test("a test run changes no commit, a deletion sends nothing, and a pr is its branch", () => {
  expect(judged(shared, "npm test && git push")).toMatchObject([{ tree: treeOf(shared, "HEAD"), label: "HEAD" }]);
  expect(judged(shared, "git push origin --delete other")).toEqual([]);
  expect(judged(shared, "git push origin :other")).toEqual([]);
  expect(judged(shared, "gh pr create --head me:other")).toMatchObject([{ tree: treeOf(shared, "other") }]);
  expect(judged(shared, "gh pr merge 42")).toMatchObject([{ unknown: expect.stringContaining("unknown") }]);
  git(shared, "update-ref", "refs/remotes/origin/pr/42", "other");
  const other = [{ tree: treeOf(shared, "other"), branch: "other" }];
  const sha = git(shared, "rev-parse", "other").trim();
  for (
    const command of [
      "gh pr merge https://github.com/o/r/pull/42 --squash",
      "gh api -X PUT repos/o/r/pulls/42/merge",
      `gh pr merge 7 --match-head-commit ${sha}`,
    ]
  ) expect(judged(shared, command), command).toMatchObject(other);
  git(shared, "update-ref", "-d", "refs/remotes/origin/pr/42");
  const tool = { tool_name: "mcp__github__create_pull_request", tool_input: { head: "other" } };
  expect(judged(shared, "", tool)).toMatchObject([{ tree: treeOf(shared, "other") }]);
});

test("a deploy is the working tree, and a forge's tool its files on top of the branch", () => {
  const root = project();
  const deployed = judged(root, "rm -rf dist && npm run build && npx wrangler deploy");
  commit(root);
  expect(deployed).toMatchObject([{ tree: treeOf(root, "HEAD") }]);
  const tool_input = { branch: "main", files: [{ path: "a/b.txt", content: "b\n" }] };
  const sent = judged(root, "", { tool_name: "mcp__github__push_files", tool_input });
  write(root, { "a/b.txt": "b\n" });
  commit(root);
  expect(sent).toMatchObject([{ tree: treeOf(root, "HEAD"), branch: "main" }]);
});
