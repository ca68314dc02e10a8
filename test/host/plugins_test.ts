// A plugin that is added to the source works alone, from the marketplace, and linked into an install.
import { cpSync, lstatSync, readdirSync, realpathSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { beforeAll, expect, test } from "vitest";
import { exists, expectRan, expectRefused, expectSilent, session, shell } from "../support/host.ts";
import { claude, hostHome } from "../support/host_process.ts";
import { commit, launcher, newRepository, REPO, run, tempFolder } from "../support/projects.ts";

const FROZEN = shell("touch a.frozen");

let source, dist;

function expectSuccess({ status, stdout, stderr }) {
  expect(status, stdout + stderr).toBe(0);
}

/** The bin of the copy that has the plugin. */
const riegel = (...args) => expectSuccess(run(process.execPath, ["scripts/bin.js", ...args], { cwd: source }));

beforeAll(() => {
  source = tempFolder();
  dist = join(source, "dist");
  for (const path of ["package.json", "harness", "scripts"]) {
    cpSync(join(REPO, path), join(source, path), { recursive: true });
  }
  cpSync(join(REPO, "test/fixtures/plugin"), join(source, "plugins/sample"), { recursive: true });
  symlinkSync(join(REPO, "node_modules"), join(source, "node_modules"));
  riegel("build");
});

function expectPluginWorks(root, options) {
  const { results: [frozen, other, skill], told, hooks } = session(root, [
    FROZEN,
    shell("touch a.txt"),
    { tool: "Skill", input: { skill: "sample:greet" } },
  ], options);
  expectRefused(root, frozen, "sample_guard");
  expect(exists(root, "a.frozen")).toBe(false);
  expectRan(other, skill);
  expect(exists(root, "a.txt")).toBe(true);
  expect(told).toContain("Greetings from the sample script.");
  expect(hooks.filter(({ hook_name }) => hook_name === "PreToolUse:Bash"), "one process for each call").toHaveLength(2);
}

test.each([".", "plugins/sample"])("claude plugin validate --strict accepts %s in dist/", (path) => {
  expectSuccess(claude(["plugin", "validate", "--strict", join(dist, path)]));
});

test("by --plugin-dir", () => {
  expectPluginWorks(newRepository(), { args: ["--plugin-dir", join(dist, "plugins/sample")] });
});

test("from the marketplace, and from its cached copy alone", () => {
  const home = hostHome();
  const marketplace = join(tempFolder(), "marketplace");
  cpSync(dist, marketplace, { recursive: true });
  expectSuccess(claude(["plugin", "marketplace", "add", marketplace], { home }));
  expectSuccess(claude(["plugin", "install", "sample@riegel"], { home }));
  expectPluginWorks(newRepository(), { home });

  // A local marketplace runs its plugins in place, which would hide an import from outside the plugin.
  renameSync(marketplace, `${marketplace}-moved`);
  const cache = join(home, ".claude/plugins/cache/riegel/sample");
  expectPluginWorks(newRepository(), { args: ["--plugin-dir", join(cache, readdirSync(cache)[0])] });
});

test("install --plugins links it and runs its hook through the rig, and --plugins none removes it", () => {
  const root = newRepository();
  const link = join(root, ".claude/skills/sample");
  riegel("install", root, "--plugins", "sample");
  commit(root);
  expect(realpathSync(link)).toBe(join(root, "harness/plugins/sample"));
  expectSuccess(launcher(root, ["verify_install", "--strict"]));
  expectPluginWorks(root, { home: hostHome(root) });

  const untrusted = session(root, [shell("touch b.frozen")]);
  expect(untrusted.init.skills, "an untrusted folder loads no plugin").not.toContain("sample:greet");
  expectRefused(root, untrusted.results[0], "sample_guard");
  expect(exists(root, "b.frozen")).toBe(false);

  riegel("install", root, "--plugins", "none");
  expect(lstatSync(link, { throwIfNoEntry: false })).toBeUndefined();
  expect(exists(root, "harness/plugins/sample")).toBe(false);
  const without = session(root, [FROZEN], { home: hostHome(root) });
  expect(without.init.skills).not.toContain("sample:greet");
  expectSilent(without);
  expect(exists(root, "a.frozen")).toBe(true);
});
