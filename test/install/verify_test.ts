import { createHash } from "node:crypto";
import { appendFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commit, git, installedProject, read, REPO, run, write } from "../support/projects.ts";
import { expectWorking, OK, repositoryWith, riegelOf, sourceCopy, succeeds, verify } from "./support.ts";

const GUARD = "harness/hooks/compliance/write_guard.js";
const SETTINGS = ".claude/settings.json";

function problemsIn(root) {
  const { status, stdout } = verify(root);
  expect(status, stdout).toBe(1);
  return stdout.trim().split("\n").slice(1).map((line) => line.trim());
}

function editJson(root, path, change) {
  const value = JSON.parse(read(root, path));
  change(value);
  write(root, { [path]: JSON.stringify(value) });
}

test("it names each changed, missing, added or linked file, committed or not", () => {
  const root = installedProject();
  expect(verify(root)).toMatchObject({ status: 0, stdout: OK, stderr: "" });
  appendFileSync(join(root, GUARD), " ");
  rmSync(join(root, "harness/scripts/log.js"));
  write(root, { "harness/.hidden/x": "", "copy.js": read(root, "harness/lib/kit.js") });
  rmSync(join(root, "harness/lib/kit.js"));
  symlinkSync("../../copy.js", join(root, "harness/lib/kit.js"));
  commit(root);
  expect(problemsIn(root)).toEqual([
    "added: harness/.hidden/x",
    `changed: ${GUARD}`,
    "changed: harness/lib/kit.js",
    "missing: harness/scripts/log.js",
  ]);
});

test.each([
  ["a missing event", ({ hooks }) => delete hooks.ConfigChange, "the ConfigChange registration is missing"],
  ["a longer command", ({ hooks }) => hooks.PreToolUse[0].hooks[0].command += " || true", "registration is altered"],
  ["a matcher", ({ hooks }) => hooks.PreToolUse[0].matcher = "Read", "the PreToolUse registration is altered"],
  ["async", ({ hooks }) => hooks.PreToolUse[0].hooks[0].async = true, "the PreToolUse registration is altered"],
  ["disableAllHooks", (settings) => settings.disableAllHooks = true, "disableAllHooks is set"],
  ["a switch in env", (settings) => settings.env = { RIEGEL_DISABLE: "1" }, "env.RIEGEL_DISABLE is set"],
  ["a wrongly typed key", (settings) => settings.model = 5, "model"],
])("it names %s in the settings", (_, change, problem) => {
  const root = installedProject();
  editJson(root, SETTINGS, change);
  expect(problemsIn(root)).toEqual([expect.stringContaining(problem)]);
});

test("it names disableAllHooks in the local settings", () => {
  const root = installedProject();
  editJson(root, ".claude/settings.local.json", (settings) => settings.disableAllHooks = true);
  expect(problemsIn(root)).toEqual([expect.stringContaining("settings.local.json: disableAllHooks")]);
});

test("settings may differ from the manifest once that is committed, and not when it is only staged", () => {
  const root = installedProject();
  write(root, { "harness/data/project.jsonc": '{"profile": "team"}', "harness/data/notes.md": "" });
  rmSync(join(root, "harness/data/rules.jsonc"));
  git(root, "add", "-A");
  expect(problemsIn(root).filter((line) => line.includes("commit it"))).toHaveLength(3);
  commit(root);
  expect(verify(root).stdout).toBe(OK);
});

test("it names committed settings that are wrong, and runs the rules' examples", () => {
  const rule = { id: "no-npm", action: "deny", program: "npm", message: "Use pnpm." };
  const root = installedProject({
    "harness/data/harness-hooks.jsonc": '{"hooks": {"wirte_guard": {}}}',
    "harness/data/rule.jsonc": "{}",
    "harness/data/rules.jsonc": JSON.stringify({
      rules: [{ ...rule, must_match: ["npm i", "yarn"], must_not_match: ["echo npm", "npm test"] }],
    }),
  });
  expect(problemsIn(root).join("\n")).toMatch(
    /^.*"rule\.jsonc".*"rules\.jsonc".*\n.*wirte_guard.*write_guard.*\n.*must_match example "yarn" \(nothing fits.*\n.*"npm test"$/,
  );
});

test("a manifest forged to match an edit is not believed", () => {
  const root = installedProject();
  write(root, { [GUARD]: "" });
  editJson(root, "harness/manifest.json", ({ files }) => files[GUARD] = createHash("sha256").digest("hex"));
  expect(problemsIn(root)).toEqual([expect.stringContaining("changed: harness/manifest.json")]);
});

test("a clone with core.autocrlf verifies and guards", () => {
  const origin = installedProject();
  git(origin, "clone", "-q", "-c", "core.autocrlf=true", ".", "../clone");
  const root = join(origin, "../clone");
  expect(read(root, SETTINGS)).toContain("\r\n");
  expectWorking(root);
});

test("in the source checkout a rebuild cannot bless an edit", () => {
  const source = sourceCopy();
  const tsx = join(REPO, "node_modules/.bin/tsx");
  const check = () => run(tsx, ["harness/scripts/verify_install.ts", "--strict"], { cwd: source });
  succeeds(riegelOf(source, ["build"]));
  expect(check()).toMatchObject({ status: 0, stdout: OK });
  expect(riegelOf(source, ["verify_install"], { cwd: repositoryWith() }).stderr).toContain("not installed");

  appendFileSync(join(source, "harness/hooks/compliance/write_guard.ts"), "// An edit.\n");
  write(source, { "scripts/kit/new.ts": "" });
  succeeds(riegelOf(source, ["build"]));
  const edited = check();
  expect(edited.stdout).toMatch(/changed: harness\/hooks\/compliance\/write_guard\.ts\n.*added: scripts\/kit\/new\.ts/);
  expect(edited.status).toBe(1);
  commit(source);
  expect(check().stdout).toBe(OK);
});
