// What a user meets first: dangerous calls are refused, and ordinary work goes on.
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  editFile,
  expectRan,
  expectRefused,
  expectSilent,
  hasUnsavedWork,
  readFile,
  session,
  shell,
  withUnsavedWork,
  writeFile,
} from "../support/host.ts";
import {
  commit,
  git,
  installedProject,
  launcher,
  newRepository,
  read,
  riegel,
  tempFolder,
  traceOf,
} from "../support/projects.ts";

const SETTINGS = "harness/data/harness-hooks.jsonc";

test("a fresh install refuses, says what to do instead, and lets that through", () => {
  const root = newRepository(join(tempFolder(), "Zoë's project"));
  expect(riegel(["install", root]).status).toBe(0);
  commit(root);
  const settings = read(root, SETTINGS);
  const { results: [reset, sed, stash], init } = session(withUnsavedWork(root), [
    shell("git reset --hard"),
    shell(`sed -i 's/"version": 1/"version": 2/' ${SETTINGS}`),
    shell("git stash push"),
  ]);

  expect(expectRefused(root, reset, "destructive_guard")).toMatchObject({
    tool: "Bash",
    target: "git reset --hard",
    session: init.session_id,
  });
  expect(reset.text).toMatch(/would discard all uncommitted changes.*git stash push/);
  expect(reset.text, "the registered shell line stays out of the reason").not.toContain("dispatch.js");
  expect(expectRefused(root, sed, "write_guard").note).toMatch(/harness-hooks.jsonc,.*tell the user/);
  expect(read(root, SETTINGS)).toBe(settings);
  expectRan(stash);
  git(root, "stash", "pop");
  expect(hasUnsavedWork(root)).toBe(true);
  expect(launcher(root, ["log"]).stdout).toContain("git reset --hard");
  expect(launcher(root, ["verify_install", "--strict"]).status).toBe(0);
});

test("ordinary work meets no refusal and no noise", () => {
  const root = installedProject({
    ".env.example": "PORT=3000\n",
    "build.sh": "mkdir -p out && echo built > out/app.js\n",
  });
  const work = session(root, [
    readFile(join(root, "src/app.ts")),
    editFile(join(root, "src/app.ts"), "export {};", "export const answer = 42;"),
    writeFile(join(root, "docs/notes.md"), "Never run git reset --hard.\n"),
    readFile(join(root, ".env.example")),
    shell(`cat ${SETTINGS} | wc -l`),
    shell("sh build.sh && cat out/app.js && rm -rf out"),
    shell('git switch -c topic && git add -A && git commit -m "Explain why git reset --hard is refused"'),
    shell("sh -c 'exit 3'"),
    shell("git status --short && git log --oneline"),
  ]);

  expect(work.results.filter(({ failed }) => failed)).toMatchObject([{ failed: true, text: "Exit code 3" }]);
  expect(git(root, "show", "topic:src/app.ts")).toContain("42");
  expect(git(root, "status", "--short")).toBe("");
  expect(work.hooks.map(({ hook_event }) => hook_event)).toEqual(
    expect.arrayContaining(["SessionStart", "PreToolUse", "PostToolUse", "PostToolUseFailure"]),
  );
  expectSilent(work);
  expect(traceOf(root)).toEqual([]);
});

test("a call that no guard objects to still needs the user's permission", () => {
  const root = installedProject();
  const { results: [touch] } = session(root, [shell("touch made")], { allowed: ["Read"] });

  expect(touch.failed).toBe(true);
  expect(git(root, "status", "--short")).toBe("");
  expect(traceOf(root)).toEqual([]);
});
