import { cpSync, existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, git, installedProject, launcher, read, REPO, riegel, run, send, write } from "../support/projects.ts";
import { expectWorking, install, repositoryWith, riegelOf, snapshot, sourceCopy, succeeds } from "./support.ts";

test("an install is at most 8 MB, and is solo", () => {
  const root = installedProject();
  const sizes = readdirSync(join(root, "harness"), { recursive: true }).map((path) =>
    statSync(join(root, "harness", path)).size
  );
  expect(sizes.reduce((a, b) => a + b)).toBeLessThanOrEqual(8_000_000);
  expect(send(root, bash("git commit -m x")).status).toBe(0);
});

test("--profile team protects main, and the printed line commits the install and nothing else", () => {
  const root = repositoryWith();
  write(root, { "staged.txt": "" });
  git(root, "add", "staged.txt");
  const output = install(root, "--profile", "team");
  expectWorking(root);
  expect(send(root, bash("git commit -m x")).reason).toContain("[protected_ref_guard]");
  succeeds(run("sh", ["-c", /^ {2}git .*/m.exec(output)[0]], { cwd: join(root, "..") }));
  expect(git(root, "status", "--porcelain")).toBe("A  staged.txt\n");
  expect(install(root)).toContain("up to date");
  expect(read(root, "harness/data/project.jsonc")).toContain('"profile": "team"');
});

test("--dry-run says what would change and changes nothing", () => {
  const root = repositoryWith({ ".prettierrc": "{}", "deno.json": "{}" });
  const before = snapshot(root);
  expect(install(root, "--dry-run")).toMatch(/^Would install[^]*harness[^]*settings\.json[^]*\.prettierignore[^]*deno/);
  expect(snapshot(root)).toEqual(before);
});

test("--plugins adds and removes a plugin's hooks, scripts and link", () => {
  const source = sourceCopy();
  cpSync(join(REPO, "test/fixtures/plugin"), join(source, "plugins/sample"), { recursive: true });
  const root = repositoryWith({ ".claude/skills/sample/SKILL.md": "mine" });
  const link = join(root, ".claude/skills/sample");
  expect(riegelOf(source, ["install", root]).stderr).toContain("leave that plugin out with --plugins");
  git(root, "rm", "-qr", ".claude");
  const before = snapshot(root);

  succeeds(riegelOf(source, ["install", root, "--plugins", "sample"]));
  expectWorking(root);
  expect(realpathSync(link)).toBe(join(root, "harness/plugins/sample"));
  expect(launcher(root, ["greet"]).stdout).toContain("Greetings");
  expect(send(root, bash("touch a.frozen")).reason).toContain("[sample_guard]");

  const copy = `${root}-copy`;
  cpSync(root, copy, { recursive: true, verbatimSymlinks: true });
  succeeds(launcher(copy, ["uninstall"]));
  expect(snapshot(copy)).toEqual(before);

  succeeds(riegelOf(source, ["install", root, "--plugins", "none"]));
  expectWorking(root);
  expect(readdirSync(join(root, ".claude/skills"))).toEqual([]);
  expect(existsSync(join(root, "harness/plugins"))).toBe(false);
  expect(send(root, bash("touch a.frozen")).status).toBe(0);
});

test.each([["--plugins", "nothing"], ["--profile", "crowd"], ["--profile"], ["--force"]])(
  "a bad use of %s exits 2",
  (...args) => {
    const root = repositoryWith();
    expect(riegel(["install", root, ...args]).status).toBe(2);
    expect(existsSync(join(root, "harness"))).toBe(false);
  },
);
