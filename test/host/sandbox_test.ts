// Claude Code's sandbox mounts devices over dot-files, and from a work tree it makes the main checkout read-only.
import { join } from "node:path";
import process from "node:process";
import { expect, test } from "vitest";
import { expectRan, session, shell } from "../support/host.ts";
import { commit, launcher, run, write } from "../support/projects.ts";
import { headOf, teamProject } from "../support/teams.ts";

const canSandbox = process.platform === "linux" &&
  run("sh", ["-c", "command -v socat && bwrap --ro-bind / / --unshare-net true"]).status === 0;
const SANDBOX = { enabled: true, allowUnsandboxedCommands: false, failIfUnavailable: true };
const sandboxed = (root, calls) =>
  session(root, calls, {
    args: ["--settings", JSON.stringify({ sandbox: SANDBOX })],
    allowed: ["Bash", "EnterWorktree", "ExitWorktree"],
  }).results;

const VERBS = ["verify", "status", "review_decision --verdict BLOCKED --rationale x", "claims acquire T1"]
  .map((verb) => shell(`harness/riegel ${verb}`));
const ENTER = { tool: "EnterWorktree", input: { name: "kept" } };

test.skipIf(!canSandbox).each([["the main checkout", []], ["a work tree", [ENTER]]])(
  "in the sandbox, Riegel's verbs work from %s, and their records count outside",
  (_, first) => {
    const { root } = teamProject();
    expectRan(...sandboxed(root, [...first, shell("test -c .bashrc"), ...VERBS]));
    expect(launcher(root, ["gate", "push"]).stdout).toBe("gate OK: push\n");
    expect(launcher(root, ["claims", "list"]).stdout).toContain("T1");
  },
);

test("a kept work tree is no part of what is verified or committed", () => {
  const { root, pushed } = teamProject();
  const leave = { tool: "ExitWorktree", input: { action: "keep" } };
  const calls = [ENTER, leave, shell("harness/riegel verify"), shell("git add -A && git commit --allow-empty -m x")];
  const allowed = ["Bash", "EnterWorktree", "ExitWorktree"];
  expectRan(...session(root, [...calls, shell("git push origin topic")], { allowed }).results);
  expect(pushed()).toBe(headOf(root));
  // A fresh clone lacks the installer's lines in this file.
  write(root, { ".git/info/exclude": "/state\n/.claude/settings.local.json\n" });
  commit(join(root, ".claude/worktrees/kept"));
  expect(launcher(root, ["verify", "--json"]).stdout).toContain('"PASS"');
  expect(JSON.parse(launcher(root, ["gate", "ship", "--json"]).stdout).missing.map(({ evidence }) => evidence))
    .not.toContain("verification");
  write(root, { ".claude/worktrees/kept/a": "" });
  commit(join(root, ".claude/worktrees/kept"));
  expect(launcher(root, ["gate", "ship"]).stdout).not.toContain("verification:");
});
