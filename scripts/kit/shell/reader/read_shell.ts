/**
 * The one shell reader: says what a command does, without running any of it.
 *
 * ```ts
 * const shell = readShell("cd src && sed -i s/a/b/ x.ts", { cwd: "/repo", env });
 * shell.runs.map((run) => run.program); // ["cd", "sed"]
 * shell.accesses[0]; // { kind: "write", path: "/repo/src/x.ts", by: "sed" }
 * ```
 */
import { Buffer } from "node:buffer";
import type { Environment } from "../../fs/real_path.ts";
import { powerShellAsBash } from "../dialects/powershell.ts";
import { isKnown, MARKS, type Shell, TooComplex } from "../model.ts";
import { type WrapperSpec, wrapperTable } from "../programs/wrappers.ts";
import { newScope } from "./scope.ts";
import { ScriptFiles } from "./script_files.ts";
import { Walker } from "./walk.ts";

export const MAX_COMMAND_BYTES = 1_000_000;

export interface ShellContext {
  cwd: string;
  env: Environment;
  /** The project's own programs that run another command. */
  wrappers?: Record<string, WrapperSpec>;
  /** The project's root. With it, the scripts on disk that the command starts are read too. */
  root?: string;
  /** The command's language, if it is not bash or zsh. */
  dialect?: "powershell";
}

/** Throws TooComplex for a command past the reader's limits. */
export function readShell(command: string, { cwd, env, wrappers = {}, root, dialect }: ShellContext): Shell {
  if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) throw new TooComplex("it is longer than 1 MB");
  const walker = new Walker(env, wrapperTable(wrappers), root === undefined ? undefined : new ScriptFiles(root, env));
  const code = (isKnown(command) ? command : command.replace(MARKS, "\ufffd")).replaceAll("\0", "");
  const { outermost, statuses } = walker.report;
  statuses.inShell(() => walker.read(dialect ? powerShellAsBash(code) : code, newScope(cwd, {}, ["bash"])));
  outermost.successes = statuses.ifZero;
  return outermost;
}
