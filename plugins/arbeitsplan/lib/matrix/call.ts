/** One isolated `claude -p`, and whether its reply counts as a measurement. */
import { readDocument } from "#kit/formats/json_documents.ts";
import { isObject } from "#kit/formats/schema.ts";
import { exists, replaceFile } from "#kit/fs/files.ts";
import { type Environment, homeFolder, realPath } from "#kit/fs/real_path.ts";
import { runWithTimeout } from "#kit/process/run_with_timeout.ts";
import { basename, join } from "#kit/util/path.ts";
import { excerpt } from "#kit/util/quote.ts";
import type { Arm, Matrix } from "./file.ts";

const HEAD_CHARACTERS = 2 ** 20;
const LOGIN_SETTINGS = ["apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"];
const LOGIN_VARIABLE =
  /^(?:ANTHROPIC_|AWS_|AZURE_|GOOGLE_|GCLOUD_|CLOUD_ML_|VERTEX_|CLAUDE_CODE_(?:USE_|OAUTH_|CLIENT_|SKIP_\w+_AUTH)|NODE_EXTRA_CA_CERTS|(?:HTTPS?|NO)_PROXY)/i;
/** What ties a process to the session or the repository that started it. */
const INHERITED =
  /^(?:CLAUDECODE|CLAUDE_(?:PID|PROJECT_DIR|ENV_FILE|PLUGIN_\w+)|CLAUDE_CODE_(?:SESSION_ID|ENTRYPOINT|SSE_PORT|PLUGIN_DIRS)|GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX))$/;

export interface Host {
  program: string;
  env: Environment;
  /** A folder of this run's own, outside any project. */
  scratch: string;
  loginFile?: string;
}

export interface Call {
  reply: string;
  /** Why the reply says nothing about the arm. */
  unmeasured?: string;
  apiError?: boolean;
  costUsd?: number;
  model?: string;
  hostVersion?: string;
  deniedCalls: number;
  ms: number;
}

type Line = Record<string, unknown>;

/** Calls load no settings, so the part of the user's that signs them in is handed over in a private file. */
function writeLogin(env: Environment, scratch: string): string | undefined {
  const path = join(env.CLAUDE_CONFIG_DIR || join(homeFolder(env), ".claude"), "settings.json");
  const settings = exists(path) ? readDocument(path) : undefined;
  if (!isObject(settings)) return undefined;
  const helpers = Object.entries(settings).filter(([key]) => LOGIN_SETTINGS.includes(key));
  const variables = Object.entries(settings.env ?? {}).filter(([name]) => LOGIN_VARIABLE.test(name));
  if (helpers.length + variables.length === 0) return undefined;
  const file = join(scratch, "login.json");
  replaceFile(file, JSON.stringify({ ...Object.fromEntries(helpers), env: Object.fromEntries(variables) }), 0o600);
  return file;
}

export function hostFor(program: string, around: Environment, scratch: string): Host {
  const env = Object.fromEntries(Object.entries(around).filter(([name]) => !INHERITED.test(name)));
  // A session that starts us has put its own plugins' programs on the PATH.
  env.PATH &&= env.PATH.split(":")
    .filter((folder) => basename(folder) !== "bin" || !exists(join(folder, "../.claude-plugin"))).join(":");
  // By default a refused key is retried for so long that it looks like a timeout.
  env.CLAUDE_CODE_MAX_RETRIES ??= "3";
  env.CLAUDE_CODE_DISABLE_AUTO_MEMORY = "1";
  return { program, env, scratch, loginFile: writeLogin(around, scratch) };
}

/** `--bare` would isolate too, but it never reads a subscription's login. */
function argumentsFor(host: Host, matrix: Matrix, arm: Arm, prompt: string): string[] {
  const option = (name: string, value?: string | number): string[] => value === undefined ? [] : [name, `${value}`];
  return [
    ...["-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"],
    ...["--setting-sources", "", "--strict-mcp-config", "--permission-mode", "acceptEdits"],
    ...option("--settings", host.loginFile),
    ...option("--model", arm.model),
    ...option("--max-budget-usd", matrix.maxCallUsd),
    ...option("--append-system-prompt", arm.systemPrompt),
    ...arm.plugins.flatMap((folder) => ["--plugin-dir", folder]),
    // A plugin's skill that has allowed-tools is refused in -p unless Skill is allowed.
    ...["--allowedTools", "Skill", ...matrix.allowedTools],
    ...["--", prompt],
  ];
}

const objectsIn = (value: unknown): Line[] => Array.isArray(value) ? value.filter(isObject) : [];
const textIn = (value: unknown): string | undefined => typeof value === "string" ? value : undefined;

function linesOf(output: string): Line[] {
  return objectsIn(
    output.split("\n").map((line) => {
      try {
        return JSON.parse(line);
      } catch {
        return undefined;
      }
    }),
  );
}

/** A plugin that fails to load shows only in the `init` line: the call itself succeeds. */
function pluginProblem(matrix: Matrix, arm: Arm, init: Line | undefined): string | undefined {
  if (!Array.isArray(init?.plugins)) return "Claude Code did not say which plugins it loaded";
  const [error] = objectsIn(init.plugin_errors);
  if (error) return `a plugin did not load: ${error.path ?? error.plugin}: ${error.message}`;
  const loaded = objectsIn(init.plugins).filter(({ path }) => path !== "builtin")
    .map(({ name, path }) => ({ name: `${name}`, folder: realPath(`${path}`) }));
  const absent = arm.plugins.find((wanted) => !loaded.some(({ folder }) => folder === wanted));
  if (absent) return `a plugin did not load: ${absent}`;
  const foreign = loaded.find(({ name, folder }) =>
    !arm.plugins.includes(folder) && !matrix.managedPlugins.includes(name)
  );
  return foreign &&
    `the plugin "${foreign.name}" leaked in; if your organisation enforces it, list it in managedPlugins`;
}

export async function call(host: Host, matrix: Matrix, arm: Arm, prompt: string, cwd: string): Promise<Call> {
  // Only the end of a long output is kept, and `init` stands at its start.
  let head = "";
  const ran = await runWithTimeout([host.program, ...argumentsFor(host, matrix, arm, prompt)], {
    cwd,
    env: { ...host.env, PWD: cwd },
    timeoutMs: matrix.timeoutMs,
    onOutput: (text) => head += head.length < HEAD_CHARACTERS ? text : "",
  });
  const lines = linesOf(ran.stdout);
  const init = [...lines, ...linesOf(head)].find(({ subtype }) => subtype === "init");
  const result = lines.filter(({ type }) => type === "result").at(-1);
  const reply = textIn(result?.result) ?? "";
  const problem = (): string | undefined => {
    if (ran.timedOut) return `no answer within ${matrix.timeoutMs / 1000} s`;
    if (ran.failure) return `${host.program} did not run: ${ran.failure}`;
    if (!result) return `exit ${ran.exit} with no result: ${ran.stderr.trim() || ran.stdout.trim() || "no output"}`;
    // An auth failure has the subtype "success", and its banner where the reply would be.
    if (result.is_error || result.subtype !== "success" || ran.exit !== 0) {
      return `Claude Code reported an error: ${reply || `${result.subtype}, exit ${ran.exit}`}`;
    }
    return pluginProblem(matrix, arm, init) ?? (reply.trim() ? undefined : "the reply was empty");
  };
  const unmeasured = problem();
  return {
    reply,
    unmeasured: unmeasured && excerpt(unmeasured, 400),
    apiError: result?.terminal_reason === "api_error",
    costUsd: typeof result?.total_cost_usd === "number" ? result.total_cost_usd : undefined,
    model: textIn(init?.model),
    hostVersion: textIn(init?.claude_code_version),
    deniedCalls: objectsIn(result?.permission_denials).length,
    ms: ran.ms,
  };
}
