/** The shell builtins that change the shell's own state. */
import { type Run, type RunRecorder, UNKNOWN } from "../model.ts";
import { parseOptions } from "../options.ts";
import type { ShellScope } from "./scope.ts";

type Builtin = (run: Run, scope: ShellScope, does: RunRecorder) => void;

function changeFolder(scope: ShellScope, target: string): void {
  scope.variables.set("OLDPWD", [scope.cwd]);
  scope.cwd = target;
}

/** The walker has already made the assignments among the arguments. */
const declare: Builtin = ({ program, args }, scope) => {
  const options = parseOptions(args);
  if (program !== "export" && !options.has("-x")) return;
  for (const operand of options.operands) {
    const [name, value] = operand.split(/=(.*)/s);
    if (options.has("-n")) scope.exported.delete(name);
    else scope.exported.add(name);
    if (value !== undefined) scope.variables.set(name, [value]);
  }
};

const end: Builtin = (_run, scope) => {
  scope.ended = true;
};

const readLines: Builtin = ({ args, stdin }, scope) => {
  const name = parseOptions(args, "-d -n -O -s -u -C -c").operands[0] ?? "MAPFILE";
  scope.variables.set(name, (stdin ?? UNKNOWN).split("\n").filter(Boolean));
};

const TABLE: Record<string, Builtin> = {
  // A `cd` is taken to succeed: its folder may be made by an earlier part that we cannot read.
  cd({ args }, scope, does): void {
    const [target = does.home] = parseOptions(args).operands;
    changeFolder(scope, target === "-" ? scope.variables.get("OLDPWD")?.[0] ?? UNKNOWN : does.resolve(target));
  },
  pushd({ args }, scope, does): void {
    scope.stack = [...scope.stack, scope.cwd];
    changeFolder(scope, does.resolve(parseOptions(args).operands[0] ?? UNKNOWN));
  },
  popd(_run, scope): void {
    changeFolder(scope, scope.stack.at(-1) ?? scope.cwd);
    scope.stack = scope.stack.slice(0, -1);
  },
  export: declare,
  declare,
  typeset: declare,
  local: declare,
  readonly: declare,
  unset({ args }, scope): void {
    const options = parseOptions(args);
    for (const name of options.operands) {
      if (options.has("-f")) scope.functions.delete(name);
      else scope.variables.set(name, [""]);
      scope.exported.delete(name);
    }
  },
  set({ args }, scope): void {
    if (args.includes("pipefail")) scope.pipefail = args[args.indexOf("pipefail") - 1]?.[0] === "-";
    if (args.includes("--")) scope.args = [scope.args[0], ...args.slice(args.indexOf("--") + 1)];
  },
  shift({ args }, scope): void {
    scope.args = [scope.args[0], ...scope.args.slice(1 + (args[0] === "0" ? 0 : Number(args[0]) || 1))];
  },
  shopt({ args }, scope): void {
    if (args.includes("dotglob")) scope.dotGlob = args.includes("-s");
  },
  read({ args, stdin }, scope): void {
    const options = parseOptions(args, "-a -d -i -n -N -p -t -u");
    const line = (stdin ?? UNKNOWN).split("\n", 1)[0].trim();
    const names = [...options.operands, ...options.values("-a")];
    for (const name of names) scope.variables.set(name, [options.operands.length === 1 ? line : UNKNOWN]);
  },
  mapfile: readLines,
  readarray: readLines,
  exit: end,
  return: end,
};

export function builtinNamed(name: string): Builtin | undefined {
  return Object.hasOwn(TABLE, name) ? TABLE[name] : undefined;
}
