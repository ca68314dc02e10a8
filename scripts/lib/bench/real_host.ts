/** Starts the Claude Code that package.json pins: offline, against `mock_api.mjs`, with a scratch home and a dummy key. */
import { spawnSync, type SpawnSyncReturns } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import process from "node:process";
import { Refusal } from "#kit/util/errors.ts";
import { once } from "#kit/util/lazy.ts";
import { join } from "#kit/util/path.ts";
import { SOURCE_ROOT } from "../source.ts";

const PACKAGE = "@anthropic-ai/claude-code";
const PROGRAMS = ["git", "bash", "unshare", "setpriv", "ip"];

export interface ScriptedCall {
  tool: string;
  input: Record<string, unknown>;
}

export interface HostRun {
  cwd: string;
  home: string;
  /** An empty folder for the run's own files. */
  folder: string;
  /** See `mock_api.mjs`. */
  script: Record<string, ScriptedCall[]>;
  env?: Record<string, string | undefined>;
  /** Words that go before the binary. */
  through?: string[];
}

/** A request that the mock received, with its times in milliseconds. */
export interface MockRequest {
  marker?: string;
  messages?: { role: string; content: string | { type: string; is_error?: boolean; content?: unknown }[] }[];
  arrived: number;
  answered: number;
}

const jsonOf = (path: string) => JSON.parse(readFileSync(path, "utf8"));

/** The package's own bin is only a stub until its postinstall script has run, so this takes the platform's package. */
function pinnedBinary(): string {
  const pinned = jsonOf(join(SOURCE_ROOT, "package.json")).devDependencies[PACKAGE];
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  const musl = process.platform === "linux" && !header.glibcVersionRuntime;
  const name = `${PACKAGE}-${process.platform}-${process.arch}${musl ? "-musl" : ""}`;
  const folder = join(SOURCE_ROOT, "node_modules", name);
  if (!existsSync(folder) || jsonOf(join(folder, "package.json")).version !== pinned) {
    throw new Refusal(`Claude Code ${pinned} is not in ${folder}. Run npm ci, with optional dependencies.`);
  }
  return join(folder, "claude");
}

/** The words that put a command into a network of its own, where there is only loopback. */
function privateNetwork(): string[] {
  const asUser = process.getuid?.() === 0 ? [] : ["--map-current-user", "--keep-caps"];
  const enter = 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec setpriv --ambient-caps=-all --inh-caps=-all "$@"';
  const words = ["unshare", ...asUser, "--net", "sh", "-c", enter, "sh"];
  const { status, stderr, error } = spawnSync(words[0], [...words.slice(1), "true"], { encoding: "utf8" });
  if (status === 0) return words;
  process.stderr.write(
    `No private network here (${error?.message ?? stderr.trim()}). ` +
      "Claude Code runs with non-essential traffic off and its proxies pointed at the mock, which forwards nothing.\n",
  );
  return [];
}

const binary = once(pinnedBinary);
const isolation = once(privateNetwork);

/** The command line and the environment that run `claude <args>`, and the file that the mock logs to. */
function hostCommand(
  args: string[],
  { home, folder, script, env, through = [] }: Omit<HostRun, "cwd">,
): { argv: string[]; env: Record<string, string | undefined>; log: string } {
  const [scriptFile, log] = ["script.json", "requests.jsonl"].map((name) => join(folder, name));
  for (const name of ["bin", "tmp"]) mkdirSync(join(folder, name), { recursive: true });
  writeFileSync(scriptFile, JSON.stringify(script));
  writeFileSync(log, "");
  // The developer's PATH stays out: it holds this checkout's tsx, and perhaps another Claude Code.
  if (!existsSync(join(folder, "bin/node"))) symlinkSync(process.execPath, join(folder, "bin/node"));
  for (const name of PROGRAMS) {
    const found = process.env.PATH?.split(":").map((each) => join(each, name)).find((path) => existsSync(path));
    if (found) symlinkSync(found, join(folder, "bin", name));
  }
  const mock = [process.execPath, join(SOURCE_ROOT, "scripts/lib/bench/mock_api.mjs"), scriptFile, log];
  return {
    argv: [...isolation(), ...mock, ...through, binary(), ...args],
    log,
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
  };
}

export function runHost(args: string[], run: HostRun): SpawnSyncReturns<string> & { requests: MockRequest[] } {
  const { argv: [program, ...rest], env, log } = hostCommand(args, run);
  const result = spawnSync(program, rest, {
    cwd: run.cwd,
    env,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    stdio: ["ignore", "pipe", "pipe"],
  });
  return { ...result, requests: readFileSync(log, "utf8").split("\n").filter(Boolean).map((line) => JSON.parse(line)) };
}
