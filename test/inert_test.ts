// The shell line that keeps an inert plugin from starting Node.
import { join } from "node:path";
import { expect, test } from "vitest";
import { pluginHandler } from "../scripts/kit/hosts/claude/hook_command.ts";
import { git, newRepository, run, tempFolder, write } from "./support/projects.ts";

function startsNode(cwd, project = cwd) {
  const plugin = tempFolder();
  write(plugin, { "hooks/dispatch.js": 'console.log("started"); process.exitCode = 80;' });
  const env = { CLAUDE_PLUGIN_ROOT: plugin, CLAUDE_PROJECT_DIR: project };
  const { status, stdout, stderr } = run("/bin/sh", [
    "-c",
    pluginHandler("PreToolUse", ["a/on", "other-switch"]).command,
  ], {
    cwd,
    env,
  });
  expect([status, stderr]).toEqual([0, ""]);
  return stdout === "started\n";
}

test("Node starts only where one of the paths is, from any subfolder or work tree", () => {
  const root = newRepository(join(tempFolder(), "my project"));
  const tree = join(tempFolder(), "tree");
  git(root, "worktree", "add", "-q", tree);
  const places = [[root], [join(root, "src")], [join(tree, "src")], [tempFolder(), root]];
  expect(places.map((place) => startsNode(...place))).toEqual([false, false, false, false]);
  write(root, { "a/on": "" });
  expect(places.map((place) => startsNode(...place))).toEqual([true, true, true, true]);
});
