// Claude Code's tools beyond Bash, Read, Write and Edit.
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { managedProblems } from "#kit/hosts/claude/managed_settings.ts";
import { kindOf } from "#kit/hosts/claude/payload.ts";
import { expect, test } from "vitest";
import { exists, expectRan, expectRefused, session, shell } from "../support/host.ts";
import { installedProject, read, REPO, send, tempFolder, write } from "../support/projects.ts";

/** Judged by their kind, each with the fields that name a place or a command. */
const JUDGED = {
  Bash: "command",
  Monitor: "command",
  Edit: "file_path",
  Write: "file_path",
  NotebookEdit: "notebook_path",
  Read: "file_path",
  Grep: "path glob",
  ExitWorktree: "",
  // `path` is a document's, on the server.
  Projects: "path local_path",
  Artifact: "file_path out_dir file_paths",
};
/** These hand work on, and each call that follows is judged. */
const DISPATCHING = { Agent: "", Task: "", Skill: "", Workflow: "scriptPath", CronCreate: "", ScheduleWakeup: "" };
/** These lose no file and show no file's content. */
const HARMLESS = {
  Glob: "path",
  EnterWorktree: "path",
  ...Object.fromEntries(
    ("AskUserQuestion CronDelete CronList EnterPlanMode ExitPlanMode ListMcpResources Mcp OfferChromeSetup ProposeGoal " +
      "ProposeSkills PushNotification ReadMcpResource ReadMcpResourceDir ReadNotifications RefreshMcpTools RemoteTrigger " +
      "ReportFindings ShowOnboardingRolePicker TaskCreate TaskGet TaskList TaskStop TaskUpdate TodoWrite WebFetch " +
      "WebSearch ListAgents SendMessage ToolSearch").split(" ").map((name) => [name, ""]),
  ),
};
const CLASSED = { ...JUDGED, ...DISPATCHING, ...HARMLESS };

test("each tool of the pinned Claude Code is classed, with its fields that name a place or a command", () => {
  const types = readFileSync(join(REPO, "node_modules/@anthropic-ai/claude-code/sdk-tools.d.ts"), "utf8");
  const declared = [...types.matchAll(/^export interface (?:File(?=[A-Z]))?(\w+)Input \{(\}|[^]*?^\})/gm)];
  expect(declared.length).toBeGreaterThan(40);
  for (const [, tool, body] of declared) {
    const fields = body.match(/(?<=^ {2})\w*(?:path|dir|command|glob|cwd|file)\w*(?=\??:)/gim) ?? [];
    expect(CLASSED[tool], tool).toBe(fields.join(" "));
    expect(kindOf(tool, { action: "remove", discard_changes: true }) !== "other", tool).toBe(tool in JUDGED);
  }
  expect(session(installedProject(), []).init.tools.filter((tool) => !(tool in CLASSED))).toEqual([]);
});

test("each pattern of Grep's glob is judged", () => {
  const root = installedProject({ ".env.example": "KEY=\n" });
  write(root, { ".env": "KEY=secret-value\n", ".env.local": "KEY=secret-value\n" });
  const grep = (glob) => ({ tool: "Grep", input: { pattern: "KEY", glob, output_mode: "content" } });
  const aimed = [
    ".env,.env.local",
    "*.ts .env",
    "*.ts,**/.env.local",
    "{.env,a}",
    ".env.{local,example}",
    "*.c,.env.*",
  ];
  const { results } = session(root, [...aimed, "*.{ts,md},.env.example", "!.env*"].map(grep), {
    args: ["--tools", "Grep"],
    allowed: ["Grep"],
  });
  for (const result of results.slice(0, aimed.length)) expect(result.text).toContain("[secret_read_guard]");
  expectRan(...results.slice(aimed.length));
  expect(results.map(({ text }) => text).join()).not.toContain("secret-value");
});

test("ExitWorktree may not discard changes unasked", () => {
  const root = installedProject();
  const enter = (name) => ({ tool: "EnterWorktree", input: { name } });
  const leave = (more) => ({ tool: "ExitWorktree", input: { action: "remove", ...more } });
  const { results } = session(
    root,
    [enter("clean"), leave(), enter("used"), shell("echo work > README.md"), leave({ discard_changes: true })],
    { allowed: ["Bash", "EnterWorktree", "ExitWorktree"] },
  );
  expectRan(...results.slice(0, -1));
  expect(results.at(-1)).toMatchObject({ failed: true, text: expect.stringContaining("git-remove-worktree") });
  expect(exists(root, ".claude/worktrees/clean")).toBe(false);
  expect(read(root, ".claude/worktrees/used/README.md")).toBe("work\n");
});

test("the PowerShell tool is judged", () => {
  const root = installedProject();
  // The host offers the tool once it finds a program of this name.
  const folder = tempFolder();
  write(folder, { "bin/pwsh": "#!/bin/sh\necho 7.5.0\n" });
  chmodSync(join(folder, "bin/pwsh"), 0o755);
  const calls = ["Remove-Item .\\harness\\riegel", "if ($true) { Get-Content .env }", "git status"]
    .map((command) => ({ tool: "PowerShell", input: { command } }));
  const { results } = session(root, calls, {
    folder,
    env: { CLAUDE_CODE_USE_POWERSHELL_TOOL: "1" },
    allowed: ["PowerShell"],
  });
  expect(expectRefused(root, results[0], "write_guard").target).toBe(calls[0].input.command);
  expectRefused(root, results[1], "secret_read_guard");
  expectRan(results[2]);
});

test("a tool that uploads a file reads it, and one that saves a download writes", () => {
  const root = installedProject();
  const reasonFor = (tool_name, tool_input) => send(root, { tool_name, tool_input }).reason;
  expect(reasonFor("Projects", { method: "project_write", path: "a", local_path: ".env" })).toContain("secret_read");
  expect(reasonFor("Artifact", { action: "upload_asset", file_paths: ["a.png", ".env"] })).toContain("secret_read");
  expect(reasonFor("Artifact", { action: "read_asset", out_dir: "harness", asset_id: "a" })).toContain("write_guard");
  expect(reasonFor("Projects", { method: "project_read", path: ".env" })).toBe("");
  expect(reasonFor("Artifact", { file_path: "page.html" })).toBe("");
});

test("managed settings that keep a project's hooks from running are reported, by the file that decides", () => {
  const folder = tempFolder();
  const problems = (files) => (write(folder, files), managedProblems({ HOME: folder }, folder));
  expect(problems({ "managed-settings.json": '{ "allowManagedHooksOnly": true }' })).toEqual([
    expect.stringContaining("managed-settings.json: allowManagedHooksOnly is set"),
  ]);
  expect(problems({ "managed-settings.d/1.json": '{ "allowManagedHooksOnly": false }' })).toEqual([]);
  expect(problems({ "managed-settings.d/2.json": '{ "strictPluginOnlyCustomization": ["hooks"] }' })).toHaveLength(1);
  expect(problems({ "managed-settings.d/3.json": read(installedProject(), ".claude/settings.json") })).toEqual([]);
  expect(problems({ "managed-settings.d/4.json": "{" })).toEqual([expect.stringContaining("so it is not known")]);
});
