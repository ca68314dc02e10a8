// The built ablation matrix, driving the real Claude Code.
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { expect, test } from "vitest";
import { shell } from "../support/host.ts";
import { claude, hostHome } from "../support/host_process.ts";
import { builtPlugin, tempFolder, write } from "../support/projects.ts";

const plugin = (folder, name) => ({
  [`${folder}/.claude-plugin/plugin.json`]: JSON.stringify({ name }),
  [`${folder}/skills/s/SKILL.md`]: `---\nname: s\ndescription: SEEN_${name}\n---\nHello.\n`,
});
const hooks = (event, more) => JSON.stringify({ hooks: { [event]: [{ hooks: [{ type: "command", ...more }] }] } });
const seenIn = (requests) => [...new Set(JSON.stringify(requests).match(/SEEN_[a-z]+/g))].sort();

function matrix(cwd, file, options) {
  const simple = { arms: [{ id: "a" }], cases: [{ id: "c", prompt: "Go.", graders: [{ equals: "done" }] }] };
  write(cwd, { "m.json": JSON.stringify({ version: 1, repeats: 1, parallel: 2, ...simple, ...file }) });
  const through = [process.execPath, join(builtPlugin("arbeitsplan"), "scripts/ablation_matrix.js"), "--claude"];
  return claude(["m.json", "--json"], { cwd, through, ...options });
}

test("an arm loads its own plugin and no other, and one whose plugin is broken is UNMEASURED", () => {
  const root = tempFolder();
  const home = hostHome(root);
  write(root, {
    ...plugin("own x1f", "own"),
    "own x1f/hooks/hooks.json": hooks("SessionStart", { command: "touch hooked" }),
    ...plugin("broken", "broken"),
    "broken/hooks/hooks.json": hooks("PreToolUse", { command: "true", timeout: "5" }),
    ...plugin("linked", "linked"),
    ...plugin("market/user", "user"),
    "market/.claude-plugin/marketplace.json": JSON.stringify({
      name: "market",
      owner: { name: "Test" },
      plugins: [{ name: "user", source: "./user" }],
    }),
  });
  write(home, { ".claude/CLAUDE.md": "SEEN_memory" });
  mkdirSync(join(root, ".claude/skills"), { recursive: true });
  symlinkSync(join(root, "linked"), join(root, ".claude/skills/linked"));
  expect(claude(["plugin", "marketplace", "add", join(root, "market")], { home }).status).toBe(0);
  expect(claude(["plugin", "install", "user@market"], { home }).status).toBe(0);
  const ordinary = claude(["-p", "Go."], { cwd: root, home });
  expect(seenIn(ordinary.requests), "what would leak").toEqual(["SEEN_linked", "SEEN_memory", "SEEN_user"]);

  const { status, stdout, stderr, requests } = matrix(root, {
    allowedTools: ["Bash"],
    arms: [{ id: "off" }, { id: "on", plugins: "own x1f", promptPrefix: "ARM_ON" }, { id: "bad", plugins: "broken" }],
    cases: [{ id: "c", prompt: "@@WORK", fixture: ".", graders: [{ check: "test -f made && test -f hooked" }] }],
  }, { home, script: { WORK: [shell("touch made")] }, env: { CLAUDECODE: "1" } });
  expect(status, stderr).toBe(1);
  const report = JSON.parse(stdout);
  expect(report.arms.map(({ passed, measured }) => [passed, measured]), stderr).toEqual([[0, 1], [1, 1], [0, 0]]);
  expect(report.unmeasured).toEqual([{ arm: "bad", cells: 1, reason: expect.stringContaining("did not load") }]);
  expect(report.costUsd).toBeGreaterThan(0);
  const isOn = (request) => JSON.stringify(request).includes("ARM_ON");
  expect(seenIn(requests.filter(isOn))).toEqual(["SEEN_own"]);
  expect(seenIn(requests.filter((request) => !isOn(request)))).toEqual([]);
});

const claudeAiOauth = { accessToken: "dummy", expiresAt: Date.UTC(2100, 0), scopes: ["user:inference"] };

test.each([
  ["a subscription", ".credentials.json", { claudeAiOauth }],
  ["apiKeyHelper", "settings.json", { apiKeyHelper: "echo dummy-key" }],
  ["a token in the settings", "settings.json", { env: { ANTHROPIC_AUTH_TOKEN: "dummy" } }],
])("a login by %s keeps working", (_, name, content) => {
  const home = hostHome();
  write(home, { [`.claude/${name}`]: JSON.stringify(content) });
  const { status, stdout, stderr } = matrix(tempFolder(), {}, { home, env: { ANTHROPIC_API_KEY: "" } });
  expect(status, stderr).toBe(0);
  expect(JSON.parse(stdout).arms[0].passed).toBe(1);
});

test("without a login the probe says so, and nothing is scored", () => {
  const { status, stdout, stderr } = matrix(tempFolder(), {}, { env: { ANTHROPIC_API_KEY: "" } });
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/probe is UNMEASURED.*Not logged in/);
});
