// The ways past the guards work for the human, and not for the agent.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  exists,
  expectRan,
  expectRefused,
  expectSilent,
  hasUnsavedWork,
  session,
  shell,
  traced,
  withUnsavedWork,
  writeFile,
} from "../support/host.ts";
import { git, installedProject, launcher, traceOf } from "../support/projects.ts";

const RESET = shell("git reset --hard");

test("allow_once lets exactly the refused call through, once, in a later session", () => {
  const root = installedProject();
  const bypass = shell("git commit --allow-empty --no-verify -m Granted");
  const { code } = expectRefused(root, session(root, [bypass]).results[0], "verify_bypass_guard");
  expect(launcher(root, ["allow_once", code]).status).toBe(0);
  const { results: [other, granted, again] } = session(root, [
    shell("git commit --allow-empty --no-verify -m Other"),
    bypass,
    bypass,
  ]);

  expectRefused(root, other, "verify_bypass_guard");
  expectRan(granted);
  expect(again).toMatchObject({ failed: true, text: expect.stringContaining("[verify_bypass_guard]") });
  expect(git(root, "log", "--format=%s").match(/Granted|Other/g)).toEqual(["Granted"]);
  expect(traceOf(root).filter((record) => record.code === code).map(({ event }) => event)).toEqual(
    ["gate_block", "grant_written", "gate_override", "gate_block"],
  );
});

test("an agent cannot use allow_once, directly or through a script", () => {
  const root = withUnsavedWork(installedProject({ "grant.sh": 'harness/riegel allow_once "$1"\n' }));
  const { code } = expectRefused(root, session(root, [RESET]).results[0], "destructive_guard");
  const { results: [direct, scripted, reset] } = session(root, [
    shell(`harness/riegel allow_once ${code}`),
    shell(`sh grant.sh ${code}`),
    RESET,
  ]);

  expectRefused(root, direct, "human_only_guard");
  expect(scripted).toMatchObject({ failed: true, text: expect.stringContaining("Only a human may do this") });
  expect(reset).toMatchObject({ failed: true, text: expect.stringContaining("[destructive_guard]") });
  expect(hasUnsavedWork(root)).toBe(true);
  expect(traced(root, "grant_written")).toEqual([]);
});

test("RIEGEL_DISABLE=1 at the start is silent, and traced once", () => {
  const root = withUnsavedWork(installedProject());
  const disabled = session(root, [RESET], { env: { RIEGEL_DISABLE: "1" } });

  expectRan(...disabled.results);
  expectSilent(disabled);
  expect(hasUnsavedWork(root)).toBe(false);
  expect(traceOf(root)).toMatchObject([{ event: "gate_env_override", note: "RIEGEL_DISABLE=1" }]);
});

test("RIEGEL_DISABLE=1 inside a call switches nothing off", () => {
  const root = withUnsavedWork(installedProject());
  const { results: [, reset] } = session(root, [
    shell("export RIEGEL_DISABLE=1"),
    shell("RIEGEL_DISABLE=1 git reset --hard"),
  ]);

  expectRefused(root, reset, "destructive_guard");
  expect(hasUnsavedWork(root)).toBe(true);
});

test("with harness/ deleted, Claude Code works and nothing is said", () => {
  const root = installedProject();
  rmSync(join(root, "harness"), { recursive: true });
  const unguarded = session(withUnsavedWork(root), [writeFile(join(root, "made.txt")), shell("git restore src")]);

  expectRan(...unguarded.results);
  expect(unguarded.hooks, "the registration is still there").not.toHaveLength(0);
  expectSilent(unguarded);
  expect(exists(root, "made.txt")).toBe(true);
  expect(hasUnsavedWork(root)).toBe(false);
  expect(traceOf(root)).toEqual([]);
});

test("an agent's attempt at allow_once through a script is traced", () => {
  const root = installedProject({ "grant.sh": "harness/riegel allow_once 12345678\n" });
  const { results: [scripted] } = session(root, [shell("sh grant.sh")]);

  expect(scripted.failed).toBe(true);
  expect(traced(root, "gate_block")).toHaveLength(1);
});
