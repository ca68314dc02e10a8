// Starts the Claude Code that package.json pins: offline, with a scratch home and a dummy key.
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { read, REPO, run, tempFolder, write } from "./projects.ts";

const PACKAGE = "@anthropic-ai/claude-code";

/** The package's own bin is only a stub until its postinstall script has run, so this takes the platform's package. */
function pinnedBinary() {
  const pinned = JSON.parse(read(REPO, "package.json")).devDependencies[PACKAGE];
  const musl = process.platform === "linux" && !process.report.getReport().header.glibcVersionRuntime;
  const folder = join(REPO, "node_modules", `${PACKAGE}-${process.platform}-${process.arch}${musl ? "-musl" : ""}`);
  if (!existsSync(folder) || JSON.parse(read(folder, "package.json")).version !== pinned) {
    throw new Error(`Claude Code ${pinned} is not in ${folder}. Run npm ci, with optional dependencies.`);
  }
  return join(folder, "claude");
}

/** The words that put a command into a network of its own, where there is only loopback. */
function privateNetwork() {
  const asUser = process.getuid() === 0 ? [] : ["--map-current-user", "--keep-caps"];
  const enter = 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec setpriv --ambient-caps=-all --inh-caps=-all "$@"';
  const words = ["unshare", ...asUser, "--net", "sh", "-c", enter, "sh"];
  const { status, stderr, error } = run(words[0], [...words.slice(1), "true"]);
  if (status === 0) return words;
  process.stderr.write(
    `No private network here (${error?.message ?? stderr.trim()}). ` +
      "Claude Code runs with non-essential traffic off and its proxies pointed at the mock, which forwards nothing.\n",
  );
  return [];
}

const BINARY = pinnedBinary();
const ISOLATION = privateNetwork();

export const jsonLines = (text) => text.split("\n").filter(Boolean).map((line) => JSON.parse(line));

/** A home folder for Claude Code. Linked plugins load only in the folders that it trusts. */
export function hostHome(...trusted) {
  const home = tempFolder();
  const projects = Object.fromEntries(trusted.map((folder) => [folder, { hasTrustDialogAccepted: true }]));
  write(home, { ".claude/.claude.json": JSON.stringify({ projects }) });
  return home;
}

/** Runs `claude <args>` against the mock. `requests` is what the mock received; `through` goes before the binary. */
export function claude(args, { cwd = tempFolder(), home = hostHome(), script = {}, env = {}, through = [] } = {}) {
  const folder = tempFolder();
  write(folder, { "script.json": JSON.stringify(script), "requests.jsonl": "" });
  for (const name of ["bin", "tmp"]) mkdirSync(join(folder, name));
  // The developer's PATH stays out: it holds this checkout's tsx, and perhaps another Claude Code.
  symlinkSync(process.execPath, join(folder, "bin/node"));
  for (const name of ["git", "bash", "unshare", "setpriv", "ip"]) {
    const found = process.env.PATH.split(":").map((each) => join(each, name)).find(existsSync);
    if (found) symlinkSync(found, join(folder, "bin", name));
  }
  const log = join(folder, "requests.jsonl");
  const mock = [process.execPath, join(REPO, "test/support/host_mock_api.mjs"), join(folder, "script.json"), log];
  const [program, ...rest] = [...ISOLATION, ...mock, ...through, BINARY, ...args];
  const result = run(program, rest, {
    cwd,
    stdio: ["ignore", "pipe", "pipe"],
    env: {
      PATH: `${folder}/bin:/usr/bin:/bin`,
      SHELL: join(folder, "bin/bash"),
      HOME: home,
      TMPDIR: join(folder, "tmp"),
      CLAUDE_CODE_TMPDIR: join(folder, "tmp"),
      CLAUDE_CONFIG_DIR: join(home, ".claude"),
      ANTHROPIC_API_KEY: "dummy-key",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_MAX_RETRIES: "0",
      DISABLE_AUTOUPDATER: "1",
      ...env,
    },
  });
  return { ...result, requests: jsonLines(read(folder, "requests.jsonl")) };
}
