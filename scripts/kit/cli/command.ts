/**
 * The frame of a command-line script: options, `--help`, and errors for people.
 * Exit codes: 0 done, 1 refused or failed, 2 bad usage or unreadable input.
 *
 * ```ts
 * export const script = command({ summary: "Greets.", operands: "<name>", run: ({ operands, print }) => print(operands[0]) });
 * runScriptIfMain(import.meta, script);
 * ```
 */
import process from "node:process";
import { isFolder } from "../fs/files.ts";
import { type Environment, realPath } from "../fs/real_path.ts";
import { isMain, modulePath } from "../process/entry_point.ts";
import { enterInstall, installs } from "../project/installs.ts";
import { rootOfScript } from "../project/layout.ts";
import { findProject, isInstalledAt, type Project } from "../project/project.ts";
import { unknownName } from "../util/did_you_mean.ts";
import { errorCode, Refusal, Unreadable, UsageError } from "../util/errors.ts";
import { basename, extname, resolve } from "../util/path.ts";
import { mask } from "../util/secrets.ts";
import { writeAll } from "../util/stdio.ts";
import { parseArguments, wholeNumber } from "./arguments.ts";

export interface Surroundings {
  cwd: string;
  env: Environment;
  /** The project that the running script is installed in. */
  home?: string;
  out(text: string): void;
  err(text: string): void;
}

export interface Context extends Surroundings {
  operands: string[];
  flag(name: string): boolean;
  value(name: string): string | undefined;
  /** Every value of an option that may be repeated. */
  values(name: string): string[];
  /** The value of an option that takes a whole number, by default from 1 up. */
  count(name: string, max?: number, min?: number): number | undefined;
  print(line?: string): void;
  /** Prints `data` with `--json`, and otherwise the lines for people. */
  report(data: unknown, lines: string[]): void;
  /** The project named by `--root`, or that the script is installed in, or around the current folder. */
  project(): Project;
}

export interface Script {
  /** One line, for `--help` and the launcher's list. */
  summary: string;
  /** Such as `<code>` or `[name...]`; it also sets how many are accepted. */
  operands?: string;
  /** Its operands are another command, so the first one ends its own options. */
  takesCommand?: boolean;
  /** Keys such as `--strict` or `--root <folder>`, with their help. */
  options?: Record<string, string>;
  /** More for `--help`, below the options. */
  details?: string;
  run(context: Context): number | void | Promise<number | void>;
}

export const JSON_OPTION = { "--json": "print JSON" };
export const ROOT_OPTION = { "--root <folder>": "the project, if it is not the one that this script is installed in" };

export function command(script: Script): Script {
  return script;
}

function usageOf(name: string, { summary, operands, options = {}, details }: Script): string {
  const width = Math.max(...Object.keys(options).map((key) => key.length), 0);
  const lines = Object.entries(options).map(([key, help]) => `  ${key.padEnd(width)}  ${help}`);
  if (details) lines.push(details);
  return [summary, "", `usage: ${name} ${lines.length ? "[options] " : ""}${operands ?? ""}`.trim(), ...lines, ""].join(
    "\n",
  );
}

function contextFor(script: Script, args: string[], around: Surroundings): Context | undefined {
  const keys = Object.keys(script.options ?? {});
  const names = keys.map((key) => key.split(" ")[0]);
  const valued = keys.filter((key) => key.includes(" ")).map((key) => key.split(" ")[0]);
  const options = parseArguments(script.takesCommand && args[0]?.[0] !== "-" ? ["--", ...args] : args, valued);
  if (options.has("--help", "-h")) return undefined;
  for (const [name, value] of options.given) {
    if (!names.includes(name)) throw new UsageError(unknownName("option", name, [...names, "--help"]));
    if (valued.includes(name) === (value === undefined)) {
      throw new UsageError(`${name} takes ${value === undefined ? "a" : "no"} value`);
    }
  }
  const slots = script.operands?.split(" ") ?? [];
  const missing = slots.filter((slot) => slot[0] === "<")[options.operands.length];
  if (missing) throw new UsageError(`${missing} is missing`);
  if (options.operands.length > slots.length && !script.operands?.includes("...")) {
    throw new UsageError("too many arguments");
  }
  const print = (line = ""): void => around.out(`${line}\n`);
  return {
    ...around,
    operands: options.operands,
    flag: (name) => options.has(`--${name}`),
    value: (name) => options.value(`--${name}`),
    values: (name) => options.values(`--${name}`),
    count: (name, max, min) => wholeNumber(name, options.value(`--${name}`), max, min),
    print,
    report: (data, lines) =>
      options.has("--json") ? print(JSON.stringify(data, null, 2)) : lines.forEach((line) => print(line)),
    project(): Project {
      const root = options.value("--root");
      const start = root === undefined ? around.home ?? around.cwd : resolve(around.cwd, root);
      if (!isFolder(start)) throw new Refusal(`${start}: no such folder`);
      return findProject(realPath(start));
    },
  };
}

/** Runs a script, and returns its exit code. */
export async function invoke(name: string, script: Script, args: string[], around: Surroundings): Promise<number> {
  try {
    const context = contextFor(script, args, around);
    if (context) return await script.run(context) ?? 0;
    around.out(usageOf(name, script));
    return 0;
  } catch (error) {
    const expected = error instanceof Refusal || error instanceof UsageError || errorCode(error) !== undefined;
    const text = error instanceof Error ? (expected ? error.message : error.stack ?? error.message) : String(error);
    around.err(`${name}: ${mask(text)}\n${error instanceof UsageError ? `\n${usageOf(name, script)}` : ""}`);
    return error instanceof UsageError || error instanceof Unreadable ? 2 : 1;
  }
}

/** Runs the script in the file `path` with this process's folder, environment and streams. */
export function runHere(path: string, script: Script, args: string[]): Promise<number> {
  const { env } = process;
  // `npm start -- ../app` runs in the package's folder, but the user typed the path somewhere else.
  const cwd = env.npm_lifecycle_event === "start" && env.npm_package_name === "riegel" && env.INIT_CWD || process.cwd();
  const installed = rootOfScript(path);
  enterInstall(env, installed);
  const home = installed !== undefined && !installs.away && isInstalledAt(installed) ? installed : undefined;
  const around: Surroundings = { cwd, env, home, out: (text) => writeAll(1, text), err: (text) => writeAll(2, text) };
  return invoke(basename(path, extname(path)), script, args, around);
}

export function runScriptIfMain(meta: ImportMeta, script: Script): void {
  if (isMain(meta)) {
    void runHere(modulePath(meta), script, process.argv.slice(2)).then((code) => process.exitCode = code);
  }
}
