// The guards hold wherever the session is: in a subfolder, or in another work tree.
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  exists,
  expectRan,
  expectRefused,
  hasUnsavedWork,
  session,
  shell,
  withUnsavedWork,
  writeFile,
} from "../support/host.ts";
import { git, installedProject, launcher, read, registeredLine, tempFolder } from "../support/projects.ts";

const RESET = shell("git reset --hard");

function expectGuardedFromSrc(root, [reset, guarded, own]) {
  expect(expectRefused(root, reset, "destructive_guard").cwd).toMatch(/src$/);
  expect(hasUnsavedWork(root)).toBe(true);
  expectRefused(root, guarded, "write_guard");
  expect(exists(root, "harness/extra")).toBe(false);
  expectRan(own);
  expect(exists(root, "src/harness")).toBe(true);
  expect(exists(root, "src/state")).toBe(false);
}

const FROM_SRC = [RESET, shell("touch ../harness/extra"), shell("touch harness")];

test("after cd into a subfolder", () => {
  const root = withUnsavedWork(installedProject());
  expectGuardedFromSrc(root, session(root, [shell("cd src"), ...FROM_SRC]).results.slice(1));
});

test("in a session started in a subfolder", () => {
  const root = withUnsavedWork(installedProject());
  expectGuardedFromSrc(root, session(join(root, "src"), FROM_SRC).results);
});

test("in a fresh clone's subfolder, once repair has written the local settings that git does not carry", () => {
  const clone = join(tempFolder(), "clone");
  git(installedProject(), "clone", "-q", ".", clone);
  expect(launcher(clone, ["verify_install"]).stderr).toContain("harness/riegel repair");
  expect(launcher(clone, ["repair"]).status).toBe(0);
  expectGuardedFromSrc(clone, session(join(withUnsavedWork(clone), "src"), FROM_SRC).results);
});

test("at the root, the line that both settings files register runs once", () => {
  const root = installedProject();
  expect(read(root, ".claude/settings.local.json")).toContain(JSON.stringify(registeredLine(root, "PreToolUse")));
  const { hooks } = session(root, [shell("touch made")]);

  const events = hooks.map(({ hook_event }) => hook_event);
  expect(events).toEqual(expect.arrayContaining(["SessionStart", "PreToolUse", "PostToolUse"]));
  expect(events).toEqual([...new Set(events)]);
});

function newWorkTree(root) {
  const tree = join(tempFolder(), "tree");
  git(root, "worktree", "add", "-q", "-b", "topic", tree);
  return withUnsavedWork(tree);
}

test("in a session started in a work tree, with the trace in the main checkout", () => {
  const root = installedProject();
  const tree = newWorkTree(root);
  const { results: [reset, here, there, own] } = session(tree, [
    RESET,
    shell("touch harness/extra"),
    shell(`touch '${root}/harness/extra'`),
    writeFile(join(tree, "made.txt")),
  ]);

  expectRefused(root, reset, "destructive_guard");
  for (const result of [here, there]) expectRefused(root, result, "write_guard");
  expectRan(own);
  expect(git(tree, "status", "--short")).toBe(" M src/app.ts\n?? made.txt\n");
  expect(git(root, "status", "--short")).toBe("");
  expect(exists(tree, "state")).toBe(false);
});

test("in a session started in a work tree's subfolder", () => {
  const root = installedProject();
  const tree = newWorkTree(root);
  const { results: [reset] } = session(join(tree, "src"), [RESET]);

  expectRefused(root, reset, "destructive_guard");
  expect(hasUnsavedWork(tree)).toBe(true);
});

test("after EnterWorktree", () => {
  const root = installedProject();
  const { results: [entered, changed, reset, guarded] } = session(root, [
    { tool: "EnterWorktree", input: { name: "side" } },
    shell("echo changed > src/app.ts"),
    RESET,
    shell("touch harness/extra"),
  ]);

  const tree = join(root, ".claude/worktrees/side");
  expectRan(entered, changed);
  expect(expectRefused(root, reset, "destructive_guard").cwd).toMatch(/worktrees\/side$/);
  expectRefused(root, guarded, "write_guard");
  expect(git(tree, "status", "--short")).toBe(" M src/app.ts\n");
});
