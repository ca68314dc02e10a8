/** Runs a project's checks. */
import type { Environment } from "#kit/fs/real_path.ts";
import { runWithTimeout } from "#kit/process/run_with_timeout.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { maskCommand } from "#kit/shell/command_secrets.ts";
import { Refusal } from "#kit/util/errors.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { mask } from "#kit/util/secrets.ts";
import type { Check } from "./check_settings.ts";

const DEFAULT_TIMEOUT_S = 1800;
/** As in Automake and Meson. */
const SKIP_EXIT = 77;
const SHOWN_LINES = 60;
const MAX_SHOWN = 12_000;
/** Git sets these for its hooks, and a check must not inherit them. The rest would let the caller swap what a check runs. */
const NOT_PASSED_ON =
  /^(?:GIT_(?:DIR|WORK_TREE|INDEX_FILE|PREFIX)|BASH_ENV|ENV|npm_config_script_shell|PYTEST_ADDOPTS)$|^BASH_FUNC_/i;

export interface CheckResult {
  name: string;
  run: string;
  /** TIMEOUT and ERROR: it gave no answer. */
  status: "PASS" | "FAIL" | "SKIP" | "TIMEOUT" | "ERROR";
  exit?: number;
  ms?: number;
  note?: string;
  /** It did not run, as it has passed on the same files. */
  reused?: boolean;
}

type Read = (path: string) => string | undefined;

function usualCommand(read: Read): string | undefined {
  const has = (path: string): boolean => read(path) !== undefined;
  if (/"test"\s*:\s*"(?!echo \\"Error: no test)/.test(read("package.json") ?? "")) {
    return `${has("pnpm-lock.yaml") ? "pnpm" : has("yarn.lock") ? "yarn" : has("bun.lock") ? "bun run" : "npm"} test`;
  }
  if (
    has("pytest.ini") || has("conftest.py") ||
    /pytest/.test(`${read("pyproject.toml")}${read("setup.cfg")}${read("tox.ini")}`)
  ) {
    return has("uv.lock") ? "uv run pytest" : has("poetry.lock") ? "poetry run pytest" : "python3 -m pytest";
  }
  if (has("Cargo.toml")) return "cargo test";
  if (has("go.mod")) return "go test ./...";
  return /^test\s*:(?!=)/m.test(read("Makefile") ?? "") ? "make test" : undefined;
}

/** The configured checks, or else the test command that the project's files suggest. */
export function checksOf(configured: Check[] | undefined, read: Read): Check[] {
  if (configured?.length) return configured;
  const run = usualCommand(read);
  if (run) return [{ name: "test", run }];
  throw new Refusal(
    `there is nothing to run. The user can list checks in ${LAYOUT.settings}/checks.jsonc, such as { "name": "test", "run": "make check" }`,
  );
}

async function runCheck(
  { name, run, timeout_s = DEFAULT_TIMEOUT_S, skip }: Check,
  cwd: string,
  env: Environment,
): Promise<[CheckResult, string]> {
  const known = { name, run: maskCommand(run) };
  if (skip) return [{ ...known, status: "SKIP", note: skip }, ""];
  const { exit, timedOut, failure, stdout, ms } = await runWithTimeout(["/bin/sh", "-c", `exec 2>&1\n${run}`], {
    cwd,
    env: Object.fromEntries(Object.entries(env).filter(([key]) => !NOT_PASSED_ON.test(key))),
    timeoutMs: timeout_s * 1000,
  });
  const answered = exit === 0 ? "PASS" : exit === SKIP_EXIT ? "SKIP" : exit === 126 || exit === 127 ? "ERROR" : "FAIL";
  const status = timedOut ? "TIMEOUT" : failure ? "ERROR" : answered;
  return [{ ...known, status, exit, ms, note: timedOut ? `no answer within ${timeout_s} s` : failure }, stdout];
}

/** Runs those that have no `earlier` result, and tells of each as it ends. The output of one that does not pass is shown, and never stored. */
export async function runChecks(
  checks: Check[],
  cwd: string,
  env: Environment,
  tell: (text: string) => void,
  earlier: (check: Check) => CheckResult | undefined = () => undefined,
): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  for (const check of checks) {
    tell(`${printable(check.name)}: ${printable(excerpt(maskCommand(check.run), 200))} ... `);
    const kept = earlier(check);
    const [result, output] = kept ? [kept, ""] : await runCheck(check, cwd, env);
    const details = [result.note, result.ms !== undefined && `${(result.ms / 1000).toFixed(1)} s`].filter(Boolean);
    tell(`${result.status} (${printable(details.join(", "))})\n`);
    const tail = mask(output.slice(-2 * MAX_SHOWN)).slice(-MAX_SHOWN).trimEnd().split("\n").slice(-SHOWN_LINES).join(
      "\n",
    );
    if (result.status !== "PASS" && tail) tell(`${tail.replace(/^/gm, "  ")}\n`);
    results.push(result);
  }
  return results;
}
