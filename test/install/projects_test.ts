import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  commit,
  git,
  launcher,
  newRepository,
  read,
  riegel,
  run,
  tempFolder,
  traceOf,
  write,
} from "../support/projects.ts";
import { expectWorking, install, repositoryWith, snapshot, succeeds } from "./support.ts";

function expectUninstalls(root, before, top = root) {
  succeeds(launcher(root, ["uninstall"]));
  expect(snapshot(top)).toEqual(before);
}

test("a path with spaces, quotes, accents and $, below a package of type module", () => {
  const parent = tempFolder();
  write(parent, { "package.json": '{"type": "module"}' });
  const root = newRepository(join(parent, `Zoë's "big" $HOME \`app\` #1 & 100%`));
  const line = /^ {2}git .*/m.exec(install(root))[0];
  succeeds(run("sh", ["-c", line], { cwd: parent }));
  expect(git(root, "status", "--porcelain")).toBe("");
  expectWorking(root);
  expect(launcher(root, ["explain", "git reset --hard"]).stdout).toContain("Verdict: deny");
});

test("a Python project that ignores lib/ and has a state/ of its own", () => {
  const root = repositoryWith({ ".gitignore": "lib/\n*.js\ndata/\n*.txt\n", "state/machine.py": "" });
  install(root);
  expect(readdirSync(join(root, "state"))).toEqual(["machine.py"]);
  expect(traceOf(root, ".git/riegel/state")).not.toEqual([]);
  commit(root);
  git(root, "clone", "-q", ".", "../clone");
  expectWorking(join(root, "../clone"));
});

test("a folder without git, with a state/ of its own", () => {
  const root = join(tempFolder(), "plain");
  write(root, { "state/machine.py": "", ".prettierrc": "{}" });
  const before = snapshot(root);
  const { stdout, stderr } = riegel(["install", root]);
  expect(stderr).toContain("not in a git repository");
  expect(stdout).not.toContain("Commit it");
  expect(read(root, ".prettierignore")).toContain("/.claude/riegel-state\n");
  expectWorking(root);
  expectUninstalls(root, before);
});

test("a bare repository's work tree", () => {
  const origin = repositoryWith();
  const bare = join(origin, "../bare.git");
  const root = join(origin, "../tree");
  git(origin, "clone", "-q", "--bare", ".", bare);
  git(bare, "worktree", "add", "-q", root, "main");
  const before = snapshot(root);
  install(root);
  expectWorking(root);
  expect(traceOf(bare, "riegel/state")).not.toEqual([]);
  expect(git(root, "status", "--porcelain", "-uall", ".claude", ":!.claude/skills")).toBe("?? .claude/settings.json\n");
  expectUninstalls(root, before);
  expect(existsSync(join(bare, "riegel"))).toBe(false);
});

test("a subfolder of a monorepo, beside an install at its top", () => {
  const top = repositoryWith({ "packages/web/index.js": "" });
  const root = join(top, "packages/web");
  mkdirSync(join(root, "src"));
  install(top);
  const { "packages/web/index.js": file } = snapshot(top);
  expect(riegel(["install"], { cwd: root }).stderr).toContain("not the top of its repository");
  commit(top);
  expectWorking(root);
  succeeds(riegel(["uninstall"], { cwd: join(root, "src") }));
  expect(snapshot(root)).toEqual({ "index.js": file, "src": "folder" });
  expect(read(top, ".git/info/exclude")).toContain("/.claude/settings.local.json");
  expectWorking(top);
});

test("it warns when git ignores the settings or the hooks are switched off, and its line still commits", () => {
  const root = repositoryWith({ ".gitignore": ".claude\n", ".claude/settings.json": '{"disableAllHooks": true}' });
  const { stdout, stderr } = riegel(["install"], { cwd: root });
  expect(stderr).toMatch(/sets disableAllHooks[^]*git ignores \.claude\/settings\.json/);
  succeeds(run("sh", ["-c", /^ {2}git .*/m.exec(stdout)[0]], { cwd: root }));
});
