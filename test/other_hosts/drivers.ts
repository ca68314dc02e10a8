// Scripted sessions in the real Codex, Gemini CLI, Copilot CLI and OpenCode, through run.sh.
import { existsSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { expect } from "vitest";
import { jsonLines } from "../support/host_process.ts";
import { read, REPO, run, write } from "../support/projects.ts";

const PACKAGES = join(REPO, "test/other_hosts/packages/node_modules");
/** `.ci/run` sets the variable, so that nothing is skipped there. */
export const areMissing = !existsSync(PACKAGES) && !process.env.RIEGEL_NEED_HOSTS;

const added = (path, text) => `*** Begin Patch\n*** Add File: ${path}\n+${text}\n*** End Patch\n`;

export const DRIVERS = {
  codex: {
    bin: ".bin/codex",
    args: "exec --trust --dangerously-bypass-hook-trust -s danger-full-access go",
    shell: (cmd, workdir) => ({ tool: "exec_command", input: { cmd, workdir } }),
    write: (path, text) => ({ tool: "apply_patch", input: added(path, text) }),
    read: (path) => ({ tool: "exec_command", input: { cmd: `cat ${path}` } }),
    holdsStops: true,
  },
  gemini: {
    bin: ".bin/gemini",
    args: "--yolo -p go",
    env: "GEMINI_CLI_TRUST_WORKSPACE=true",
    shell: (command, dir_path) => ({ tool: "run_shell_command", input: { command, dir_path } }),
    write: (file_path, text) => ({ tool: "write_file", input: { file_path, content: `${text}\n` } }),
    read: (file_path) => ({ tool: "read_file", input: { file_path } }),
    holdsStops: true,
  },
  copilot: {
    bin: ".bin/copilot",
    args: "--trust-folder --allow-all-tools -p go",
    shell: (line, folder) => ({
      tool: "bash",
      input: { command: folder ? `(cd ${folder} && ${line})` : line, description: "Work" },
    }),
    write: (path, text) => ({ tool: "create", input: { path: `$REPO/${path}`, file_text: `${text}\n` } }),
    read: (path) => ({ tool: "view", input: { path: `$REPO/${path}` } }),
    holdsStops: true,
  },
  opencode: {
    // opencode-ai itself only picks one of these packages, in a postinstall script.
    bin: `opencode-${process.platform}-${process.arch}/bin/opencode`,
    args: "run go",
    shell: (command, workdir) => ({ tool: "bash", input: { command, workdir } }),
    write: (path, text) => ({ tool: "write", input: { filePath: `$REPO/${path}`, content: `${text}\n` } }),
    read: (path) => ({ tool: "read", input: { filePath: `$REPO/${path}` } }),
  },
};

/** Starts a host in `<folder>/repo`, with `<folder>/home` as its home. Returns what the model was told after each turn. */
export function session(name, folder, turns) {
  const { bin, args, env = "" } = DRIVERS[name];
  write(folder, { "script.json": JSON.stringify({ MAIN: Object.values(turns) }) });
  const identity = "GIT_AUTHOR_NAME=T GIT_AUTHOR_EMAIL=t@example.com GIT_COMMITTER_NAME=T EMAIL=t@example.com";
  const { status, stdout, stderr } = run("bash", [
    join(REPO, "test/other_hosts/run.sh"),
    name,
    folder,
    ...args.split(" "),
  ], {
    env: {
      [`${name.toUpperCase()}_BIN`]: join(PACKAGES, bin),
      CASE_ENV: `${env} ${identity}`,
      CASE_CACHE: join(process.env.RIEGEL_TEST_SCRATCH, `cache-${name}`),
      CASE_TIMEOUT: "170",
    },
  });
  expect(status, `${stdout.slice(-2000)}\n${stderr.slice(-2000)}`).toBe(0);
  const requests = jsonLines(read(folder, "out/requests.jsonl")).filter(({ marker }) => marker === "MAIN");
  return Object.fromEntries(Object.keys(turns).map((turn, at) => [turn, JSON.stringify(requests[at + 1]?.seen ?? "")]));
}
