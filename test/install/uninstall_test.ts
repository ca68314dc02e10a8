import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, commit, git, installedProject, launcher, riegel, send, traceOf } from "../support/projects.ts";
import { expectWorking, install, repositoryWith, snapshot, succeeds } from "./support.ts";

const TOOLS = {
  ".prettierignore": "dist",
  ".claude/settings.json": '{ "permissions": { "allow": ["Bash(ls)"] } }',
  ".claude/skills/mine/SKILL.md": "",
  "eslint.config.js": "export default [\r\n\t{ rules: {} },\r\n];\r\n",
  "biome.jsonc": '{\n  // Ours.\n  "files": { "includes": ["**", "!state"] }\n}\n',
};

test.each([["a bare project", {}], ["a project with settings and tools", TOOLS]])("%s is as before", (_, files) => {
  const root = repositoryWith(files);
  const before = snapshot(root);
  install(root);
  commit(root);
  expect(succeeds(launcher(root, ["uninstall"], { cwd: join(root, "src") }))).toContain("Riegel is removed.");
  expect(snapshot(root)).toEqual(before);
});

test("deleting harness/ silences the hooks, and uninstall removes what that leaves", () => {
  const root = repositoryWith({ ...TOOLS, "state/own.txt": "" });
  const before = snapshot(root);
  install(root);
  rmSync(join(root, "harness"), { recursive: true });
  expect(send(root, bash("git reset --hard"))).toMatchObject({ status: 0, stdout: "", stderr: "" });
  succeeds(riegel(["uninstall"], { cwd: join(root, "src") }));
  expect(snapshot(root)).toEqual(before);
});

test("the records stay while another work tree has an install", () => {
  const root = installedProject();
  const tree = join(root, "../tree");
  git(root, "worktree", "add", "-q", tree);
  expectWorking(tree);
  succeeds(launcher(tree, ["uninstall"]));
  expect(existsSync(join(tree, "harness"))).toBe(false);
  expect(traceOf(root)).toHaveLength(1);
  expectWorking(root);
});
