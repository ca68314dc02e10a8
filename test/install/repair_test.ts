import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  bash,
  commit,
  git,
  installedProject,
  launcher,
  read,
  riegel,
  run,
  send,
  traceOf,
  write,
} from "../support/projects.ts";
import { expectWorking, snapshot, succeeds, verify } from "./support.ts";

const GUARD = "harness/hooks/compliance/write_guard.js";
const KIT = "harness/lib/kit.js";

const repair = (root) => launcher(root, ["repair"]);

test("it undoes every kind of damage from the installer's copy, without a commit, and traces that", () => {
  const root = installedProject();
  const before = snapshot(join(root, "harness"));
  git(root, "update-ref", "-d", "HEAD");
  rmSync(join(root, "harness/scripts/log.js"));
  mkdirSync(join(root, "harness/scripts/log.js"));
  write(root, { [GUARD]: "", "harness/hooks/x.js": "", "harness/manifest.json": "{", ".claude/settings.json": "{}" });
  chmodSync(join(root, "harness/riegel"), 0o644);
  succeeds(run("sh", ["harness/riegel", "repair"], { cwd: root }));
  expect(snapshot(join(root, "harness"))).toEqual(before);
  expect(traceOf(root).at(-1).event).toBe("repair");
  expectWorking(root);
});

test("in a fresh clone it mends a corrupted lib/kit.js from git, and registers for subfolders", () => {
  const origin = installedProject();
  git(origin, "clone", "-q", ".", "../clone");
  const root = join(origin, "../clone");
  expect(verify(root).stderr).toContain("a session started in a subfolder is not guarded");
  write(root, { [KIT]: "throw new Error();" });
  expect(send(root, bash("ls")).status).toBe(2);
  succeeds(repair(root));
  expectWorking(root);
  expect([verify(root).stderr, git(root, "status", "--porcelain")]).toEqual(["", ""]);
});

test("it never writes bytes that do not match, from git or from the installer's copy", () => {
  const root = installedProject({ [GUARD]: "committed" });
  const hash = JSON.parse(read(root, "harness/manifest.json")).files[GUARD];
  write(root, {
    [`state/pristine/${readdirSync(join(root, "state/pristine"))[0]}/${hash}`]: "planted",
    [GUARD]: "now",
  });
  expect(repair(root)).toMatchObject({ status: 1, stdout: expect.stringContaining(`NOT repaired: ${GUARD}`) });
  expect(read(root, GUARD)).toBe("now");
});

test("it does not follow a forged manifest", () => {
  const root = installedProject();
  const manifest = JSON.parse(read(root, "harness/manifest.json"));
  manifest.files[GUARD] = createHash("sha256").digest("hex");
  manifest.registration.PreToolUse.command += " || true";
  write(root, { [GUARD]: "", "harness/manifest.json": JSON.stringify(manifest) });
  succeeds(repair(root));
  expect(git(root, "status", "--porcelain")).toBe("");
});

test("it keeps the user's settings, committed or not", () => {
  const root = installedProject({ "harness/data/rules.jsonc": "// Committed.\n" });
  write(root, { "harness/data/project.jsonc": "// Not yet.\n" });
  expect(succeeds(repair(root))).toMatch(/^left harness\/data\/project\.jsonc alone.*\n$/);
  commit(root);
  expect(repair(root).stdout).toBe("Nothing to repair.\n");
  expect(read(root, "harness/data/project.jsonc")).toBe("// Not yet.\n");
});

test("the package's bin repairs an install whose scripts are gone", () => {
  const root = installedProject();
  rmSync(join(root, "harness/scripts"), { recursive: true });
  expect(repair(root).stderr).toContain("harness/scripts is incomplete");
  succeeds(riegel(["repair"], { cwd: join(root, "src") }));
  expectWorking(root);
});
