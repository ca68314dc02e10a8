import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { bash, installedProject, read, riegel, send, tempFolder, write } from "../support/projects.ts";
import { install, OK, repositoryWith, snapshot, verify } from "./support.ts";

const PASTED = `ghp_${"aB3dE6".repeat(6)}`;

const OLD = {
  "hooks/harness-hooks.yaml": `hooks:
  bash_safety_guard: {mode: advisory, timeout: 9}
  privacy_read_guard: {enabled: no}
  agent_rbac_guard: {mode: blocking}
  write_guard: {enabled: false}
  goal_cycle_nudge: {enabled: true}`,
  "data/guard-policy.yaml": `schema_version: "1.0"
preset: lenient
overrides: {bash_safety_guard: off, merge_gate: warn}`,
  "data/write-guard.yaml": "\ufeffenabled: true\r\nextra_guarded:\r\n  - db/*.sql # kept\r\n  - '!db/x'\r\n",
  "data/stage-policy.yaml": `hard_stage_advisory: true
stages:
  push: {hard: true, requires: [verification, critique-consensus], allow_completed_plan: yes}
  deploy: {hard: false}
  review: {hard: true}`,
  "data/team.yaml": "reviewers: ['user:ada@example.com']\nallow_self_review: false\nclaims: {lease_s: 600}",
  "data/task-store.yaml": `provider: github
github: {repo: o/r, token_env: TASKS, base_url: "https://github.invalid/api/v3", api_version: 2022-11-28}
timeouts: {connect_s: 2, read_s: 8}`,
  "data/protected-branches.yaml": "# Branches\rprotected: [main, develop]\r",
  "data/agent-permissions.yaml": "roles:\n  _parent: ['**']\n  writer: ['docs/*']\n  scout:",
  "data/output.yaml": "not: [even, parsed",
};

function oldHarness(files) {
  const folder = join(tempFolder(), "old harness");
  write(folder, files);
  return folder;
}

const settings = (root, name) => parse(read(root, `harness/data/${name}.jsonc`));

test("the project's own old harness: moved as told, previewed, imported and in force", () => {
  const handler = (path) => ({ type: "command", command: `python3 "$CLAUDE_PROJECT_DIR"/${path}` });
  const hooks = [handler("harness/hooks/gate_stage.py"), handler("test/harness/hooks/mine.py")];
  const root = repositoryWith({
    ...Object.fromEntries(Object.entries(OLD).map(([path, text]) => [`harness/${path}`, text])),
    ".claude/settings.json": JSON.stringify({ hooks: { Notification: [{ hooks }] } }, null, 2),
  });
  const [from, original] = [join(root, "harness-old"), snapshot(join(root, "harness"))];
  const refused = riegel(["install", root, "--import-from", join(root, "harness")]);
  expect([refused.status, refused.stderr]).toEqual([1, expect.stringContaining(`\`mv ${root}/harness ${from}\``)]);
  renameSync(join(root, "harness"), from);

  const before = snapshot(root);
  const preview = install(root, "--import-from", from, "--dry-run");
  expect(snapshot(root)).toEqual(before);
  const output = install(root, "--import-from", from);
  expect(output).toContain(preview.split("which stays as it is:")[1].split("\n\n").slice(0, 2).join("\n\n").trimEnd());
  expect(snapshot(from)).toEqual(original);
  expect(verify(root).stdout).toBe(OK);

  expect(settings(root, "harness-hooks").hooks).toEqual({
    destructive_guard: { mode: "advisory" },
    secret_read_guard: { enabled: false },
    ...existsSync(join(root, "harness/hooks/compliance/stage_gate.js")) && { stage_gate: { mode: "advisory" } },
  });
  expect(settings(root, "stage-policy").stages).toMatchObject({
    push: { requires: ["verification"], require_plan: true, allow_completed_plan: true },
    deploy: { hard: false },
  });
  expect(settings(root, "team")).toMatchObject({ reviewers: ["user:ada@example.com"], claims: { lease_s: 600 } });
  expect(settings(root, "project")).toMatchObject({ profile: "team", protected_refs: ["develop"] });
  expect(settings(root, "agent-lanes").lanes).toEqual({ writer: ["docs/**"], scout: [] });
  expect(settings(root, "task-store")).toMatchObject({ github: { repo: "o/r", token_env: "TASKS" }, timeout_s: 10 });
  expect(send(root, bash("touch db/deep/a.sql")).reason).toContain("[write_guard]");
  expect(read(root, "harness/data/project.jsonc")).toContain("// Branches to protect");

  const lost = "bash_safety_guard.timeout hooks.write_guard goal_cycle_nudge merge_gate protected_ref_commit !db/x " +
    "hard_stage_advisory critique-consensus stages.review master default_deny data/output.yaml";
  for (const word of lost.split(" ")) expect(output.split("Not carried over:")[1]).toContain(word);
  expect(JSON.parse(read(root, ".claude/settings.json")).hooks.Notification).toEqual([{ hooks: [hooks[1]] }]);
  expect(read(root, `${output.match(/a copy is in (.*)/)[1]}/.claude/settings.json.kept`)).toContain("gate_stage.py");
  expect(install(root, "--import-from", from)).toMatch(/up to date[^]+nothing that differs/);
});

test("an install's own values stay, its lists grow, and a pasted token goes nowhere", () => {
  const root = installedProject({ "harness/data/team.jsonc": '{ "reviewers": ["bo"], "claims": { "lease_s": 60 } }' });
  const project = tempFolder();
  write(project, {
    "harness/data/team.yaml": OLD["data/team.yaml"],
    "harness/data/task-store.yaml": `provider: github\ngithub: {repo: o/r, token_env: ${PASTED}}`,
  });
  const output = install(root, "--import-from", project);
  expect(settings(root, "team")).toMatchObject({ reviewers: ["bo", "user:ada@example.com"], claims: { lease_s: 60 } });
  expect(output).toMatch(/lease_s = 600: the project has its own value[^]+github\.token_env: missing or not usable/);
  expect(output + read(root, "harness/data/task-store.jsonc")).not.toContain(PASTED);
  expect(settings(root, "project").profile).toBe("solo");
});

test.each([
  [{ "data/team.yaml": "reviewers:\n  - a\n - b: [\n" }, "old harness/data/team.yaml: line 3"],
  [{ "data/stage-policy.yaml": "stages: {push: {hard: maybe}}" }, "stage-policy.yaml: stages.push.hard: expected true"],
  [{ "data/guard-policy.yaml": "- strict" }, "guard-policy.yaml: expected keys with values"],
  [{ "README.md": "" }, "found no settings to import"],
])("%j is refused, and nothing is touched", (files, message) => {
  const root = repositoryWith();
  const before = snapshot(root);
  const { status, stderr } = riegel(["install", root, "--import-from", oldHarness(files)]);
  expect([status, stderr]).toEqual([1, expect.stringContaining(message)]);
  expect(snapshot(root)).toEqual(before);
});
