/** Records one run of a program, and asks its table entry what it would do. Nothing is executed. */
import { type Environment, homeFolder } from "../../fs/real_path.ts";
import { basename } from "../../util/path.ts";
import {
  isKnown,
  type Launch,
  type ProgramTable,
  REMOTE_HOME,
  type Run,
  type RunRecorder,
  shown,
  UNKNOWN,
} from "../model.ts";
import { programNamed } from "../programs/index.ts";
import { builtinNamed } from "./builtins.ts";
import { COST, type ShellRecorder } from "./recorder.ts";
import { exportsOf, newScope, type ShellScope } from "./scope.ts";
import type { Script, ScriptFiles } from "./script_files.ts";

/** What launching needs from the walker. */
export interface Launcher {
  report: ShellRecorder;
  env: Environment;
  /** The project's own wrappers. */
  extra: ProgramTable;
  /** Without it, no script on disk is opened. */
  scripts?: ScriptFiles;
  /** Reads shell code in the given scope, and returns its output. */
  evaluate(code: string, scope: ShellScope, stdin: string | undefined): string;
}

/** These run their operand in the calling shell, so that it can still be a builtin. */
const TRANSPARENT = ["command", "builtin", "time", "noglob"];

function reporterFor(run: Run, scope: ShellScope, launcher: Launcher): RunRecorder {
  const { report } = launcher;
  const { program, cwd } = run;
  const resolve = (path: string): string => report.resolve(cwd, path);
  const inherit = (launch: Launch): Required<Omit<Launch, "stdin">> & { stdin: string | undefined } => ({
    cwd: launch.cwd === undefined ? cwd : resolve(launch.cwd),
    env: { ...run.env, ...launch.env },
    stdin: launch.stdin === null ? undefined : launch.stdin ?? run.stdin,
  });
  return {
    resolve,
    home: homeFolder(launcher.env),
    env: launcher.env,
    read: (path, detail) => report.access("read", program, cwd, path, detail),
    remove: (path, detail) => report.access("delete", program, cwd, path, { keepsLink: true, ...detail }),
    write(path, detail): void {
      if (program === "mkdir") report.folders.add(resolve(path));
      report.access("write", program, cwd, path, detail);
    },
    link: (path, target) => void report.links.set(resolve(path), resolve(target)),
    select: (root, pick) => report.select(resolve(root), pick),
    selection: (word) => report.selection(word),
    written: (path) => report.contents.get(resolve(path)),
    isFolder: (path) => report.isFolder(resolve(path)),
    interprets: (code) => void (run.code = code),
    opaque(why): void {
      run.effect = "opaque";
      if (why) report.unknown(why);
    },
    run(argv, launch = {}): string {
      const child = inherit(launch);
      const own = TRANSPARENT.includes(program) ? scope : newScope(child.cwd, child.env, []);
      return argv.length ? report.nested(() => launchProgram(argv, own, child.env, child.stdin, launcher)) : UNKNOWN;
    },
    script(code, launch = {}): string {
      const child = inherit(launch);
      const own = newScope(child.cwd, child.env, launch.args ?? [program]);
      own.functions = new Map(scope.functions);
      return report.statuses.inShell(() => launcher.evaluate(code, own, child.stdin));
    },
    elsewhere(place, command, { cwd = UNKNOWN, env = {}, stdin = run.stdin } = {}): string {
      const local = launcher.env;
      const own = { ...newScope(cwd, env, ["sh"]), sourced: true };
      const input = stdin ?? undefined;
      launcher.env = { HOME: REMOTE_HOME };
      try {
        const start = (): string =>
          typeof command === "string"
            ? launcher.evaluate(command, own, input)
            : report.nested(() => launchProgram(command, own, {}, input, launcher));
        return report.at(place, () => report.statuses.inShell(start));
      } finally {
        launcher.env = local;
      }
    },
  };
}

/** Reads the scripts on disk that a run starts. One that is past the reader's limits is reported as unknown. */
function readScripts(scripts: Script[], run: Run, launcher: Launcher, sourcing?: ShellScope): void {
  const { report } = launcher;
  for (const { name, code, cwd, args, isCommitted } of scripts) {
    const scope = sourcing ?? newScope(cwd, run.env, args);
    scope.variables.set("BASH_SOURCE", args.slice(0, 1));
    const read = (): string =>
      report.statuses.inShell(() => launcher.evaluate(code!, scope, run.stdin), report.statuses.ifZero);
    const fits = (): boolean => report.fits(() => report.at(isCommitted ? { kind: "script", name } : undefined, read));
    if (code === undefined || !launcher.scripts!.reading(`${cwd} ${name}`, fits)) report.unknown(`what ${name} does`);
  }
}

/** `eval`, `source` and `trap` run code in the calling shell. Undefined for any other program. */
function inOwnShell(run: Run, scope: ShellScope, does: RunRecorder, launcher: Launcher): string | undefined {
  const [first = "", ...rest] = run.args[0] === "--" ? run.args.slice(1) : run.args;
  if (run.path === "eval") {
    if (!isKnown(first)) scope.sourced = true;
    return launcher.evaluate([first, ...rest].join(" "), scope, run.stdin);
  }
  if (run.path !== "source" && run.path !== ".") return undefined;
  does.read(first, { loaded: true });
  const code = first === "/dev/stdin" ? run.stdin : does.written(first);
  if (code !== undefined && isKnown(code)) return launcher.evaluate(code, scope, undefined);
  if (!launcher.report.isElsewhere) readScripts(launcher.scripts?.sourcedBy(run, first) ?? [], run, launcher, scope);
  scope.sourced = true;
  does.opaque(`what ${shown(first)} holds`);
  return UNKNOWN;
}

/** Returns the program's output, as far as it is known. */
export function launchProgram(
  [path, ...args]: string[],
  scope: ShellScope,
  env: Record<string, string>,
  stdin: string | undefined,
  launcher: Launcher,
): string {
  const { report } = launcher;
  const program = basename(path, ".exe");
  const run: Run = { program, path, args, cwd: scope.cwd, env: { ...exportsOf(scope), ...env }, stdin, effect: "none" };
  report.charge(
    (program === "git" ? COST.git : COST.command) + args.length * COST.word + scope.exported.size * COST.variable,
  );
  report.shell.runs.push(run);
  return report.flow.within(run, () => report.statuses.within(run, () => outputOf(run, scope, launcher)));
}

function outputOf(run: Run, scope: ShellScope, launcher: Launcher): string {
  const { program, path, args } = run;
  const does = reporterFor(run, scope, launcher);
  const builtin = builtinNamed(path);
  if (builtin) {
    builtin(run, scope, does);
    return "";
  }
  const evaluated = inOwnShell(run, scope, does, launcher);
  if (evaluated !== undefined) return evaluated;
  const script = path.includes("/") ? does.written(path) : undefined;
  if (script !== undefined && !/^#!(?!.*\b(?:ba|z|da|k)?sh\b)/.test(script)) {
    return does.script(script, { args: [path, ...args] });
  }
  const entry = Object.hasOwn(launcher.extra, program) ? launcher.extra[program] : programNamed(program);
  const output = entry(run, does) ?? UNKNOWN;
  if (!launcher.report.isElsewhere) readScripts(launcher.scripts?.startedBy(run, does) ?? [], run, launcher);
  return output;
}
