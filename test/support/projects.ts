// Scratch projects, and ways to run things in them.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

export const REPO = fileURLToPath(new URL("../..", import.meta.url)).replace(/\/$/, "");

const scratch = () => process.env.RIEGEL_TEST_SCRATCH;

const folders = [];

export function tempFolder() {
  folders.push(mkdtempSync(join(scratch(), "t-")));
  return folders.at(-1);
}

export function removeTempFolders() {
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}

/** Nothing of the developer's own session or git settings reaches a test. */
export function cleanEnv(more = {}) {
  return {
    PATH: process.env.PATH,
    HOME: join(scratch(), "home"),
    USER: "tester",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_AUTHOR_NAME: "Test",
    GIT_AUTHOR_EMAIL: "test@example.com",
    GIT_COMMITTER_NAME: "Test",
    GIT_COMMITTER_EMAIL: "test@example.com",
    ...more,
  };
}

export function run(program, args, { env = {}, ...options } = {}) {
  return spawnSync(program, args, { encoding: "utf8", env: cleanEnv(env), maxBuffer: 2 ** 28, ...options });
}

export function git(cwd, ...args) {
  const { status, stdout, stderr } = run("git", args, { cwd });
  if (status !== 0) throw new Error(`git ${args.join(" ")}: ${stderr}`);
  return stdout;
}

export function commit(root) {
  git(root, "add", "-A");
  git(root, "commit", "-q", "--allow-empty", "-m", "Change");
}

export function write(root, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

export const read = (root, path) => readFileSync(join(root, path), "utf8");

/** A repository with one commit and no Riegel. */
export function newRepository(root = join(tempFolder(), "project"), files = {}) {
  write(root, { "README.md": "# Sample\n", "src/app.ts": "export {};\n", ".gitignore": ".env\n", ...files });
  git(root, "init", "-q", "-b", "main");
  commit(root);
  return root;
}

/** With `cp`, which takes a third of the time that `cpSync` does. Links stay links. */
export function copyFolder(from, to) {
  mkdirSync(to, { recursive: true });
  const { status, stderr } = run("cp", ["-RP", `${from}/.`, to]);
  if (status !== 0) throw new Error(`cp ${from}: ${stderr}`);
  return to;
}

/** A repository with Riegel installed and committed, and an empty trace. `files` are committed too. */
export function installedProject(files = {}, root = join(tempFolder(), "project")) {
  copyFolder(join(scratch(), "template"), root);
  write(root, files);
  if (Object.keys(files).length) commit(root);
  return root;
}

/** A built plugin with its own hooks.json, for `--plugin-dir`. Tests only read it. */
export const builtPlugin = (name) => join(scratch(), "dist/plugins", name);

/** The package's bin. */
export const riegel = (args, options = {}) =>
  run(process.execPath, [join(REPO, "scripts/bin.js"), ...args], { cwd: scratch(), ...options });

/** The project's own launcher. */
export const launcher = (root, args, options = {}) =>
  run(join(root, "harness/riegel"), args, { cwd: root, ...options });

export function registeredLine(root, event) {
  const handlers = JSON.parse(read(root, ".claude/settings.json").replace(/^\ufeff/, "")).hooks[event].flatMap((
    group,
  ) => group.hooks);
  return handlers.find(({ command }) => command.includes("harness/hooks/dispatch")).command;
}

/** What a session's start prints when all is well. */
export const GREETING = /^\{"systemMessage":"Riegel: on, [^"\\]*"\}\n$/;

let calls = 0;

/** Sends a payload, or raw text, to the registered line as Claude Code does. */
export function send(root, payload, { event = payload.hook_event_name ?? "PreToolUse", env = {}, uid } = {}) {
  const base = { session_id: "s", cwd: root, hook_event_name: event, tool_use_id: `call-${++calls}` };
  const input = typeof payload === "string" ? payload : JSON.stringify({ ...base, ...payload });
  const result = run("/bin/sh", ["-c", registeredLine(root, event)], {
    cwd: root,
    input,
    uid,
    env: { CLAUDE_PROJECT_DIR: root, ...env },
  });
  const answer = result.stdout ? JSON.parse(result.stdout) : {};
  const reason = answer.hookSpecificOutput?.permissionDecisionReason ?? answer.reason ?? "";
  return { ...result, answer, reason, decision: answer.hookSpecificOutput?.permissionDecision };
}

export const bash = (command, more = {}) => ({ tool_name: "Bash", tool_input: { command }, ...more });

export function traceOf(root, state = "state") {
  const folder = join(root, state, "trace");
  const text = (existsSync(folder) ? readdirSync(folder).sort() : []).map((name) => read(folder, name)).join("");
  return text.split("\n").filter(Boolean).map((line) => JSON.parse(line));
}
