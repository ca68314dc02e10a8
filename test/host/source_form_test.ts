// The TypeScript files guard a session as they are, under tsx.
import { join } from "node:path";
import { quote } from "shell-quote";
import { expect, test } from "vitest";
import { exists, expectRan, expectRefused, hasUnsavedWork, session, shell, withUnsavedWork } from "../support/host.ts";
import { commit, newRepository, registeredLine, REPO, riegel } from "../support/projects.ts";

function expectGuarded(root) {
  const { results: [reset, touch] } = session(withUnsavedWork(root), [shell("git reset --hard"), shell("touch made")]);
  expectRefused(root, reset, "destructive_guard");
  expect(hasUnsavedWork(root)).toBe(true);
  expectRan(touch);
  expect(exists(root, "made")).toBe(true);
}

test("install --source, in a project without node_modules", () => {
  const root = newRepository();
  expect(riegel(["install", root, "--source"]).status).toBe(0);
  commit(root);

  expect(registeredLine(root, "PreToolUse")).toContain("dispatch.ts");
  expect(exists(root, "node_modules")).toBe(false);
  expectGuarded(root);
});

test("one hook registered directly as tsx <hook>.ts, without an install", () => {
  const command = quote(
    ["node_modules/.bin/tsx", "harness/hooks/compliance/destructive_guard.ts"].map((path) => join(REPO, path)),
  );
  const settings = { hooks: { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command }] }] } };

  expectGuarded(newRepository(undefined, { ".claude/settings.json": JSON.stringify(settings) }));
});
