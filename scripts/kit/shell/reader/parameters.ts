/** The values of `$name` and `${name...}`. */
import type { ParameterExpansionPart, Word } from "unbash";
import { type Environment, homeFolder } from "../../fs/real_path.ts";
import { matcher } from "../../globs/shell_patterns.ts";
import { isKnown, UNKNOWN, UNSET } from "../model.ts";
import type { ShellScope } from "./scope.ts";

/** Only these variables are read from the environment, as any other might hold a secret. */
const PLACES = /^(?:TMPDIR|USER|LOGNAME|CLAUDE_PROJECT_DIR|CLAUDE_CONFIG_DIR|XDG_\w+_HOME)$/;
const SET_BY_THE_SHELL = /^(?:[^A-Za-z_]|_$|BASH|RANDOM$|SECONDS$|E?UID$|PPID$|HOSTNAME$|OSTYPE$|OLDPWD$|REPLY$)/;
const MAX_TRIMMED_LENGTH = 1024;

export function lookUp(name: string, scope: ShellScope, env: Environment): string[] {
  if (name === "@" || name === "*") return scope.args.slice(1);
  if (/^\d+$/.test(name)) return [scope.args[Number(name)] ?? (scope.args.at(-1) === UNKNOWN ? UNKNOWN : "")];
  if (name === "PWD") return [scope.cwd];
  const own = scope.variables.get(name);
  if (own) return own;
  if (name === "HOME") return [homeFolder(env)];
  const inherited = Object.hasOwn(env, name) ? env[name] : undefined;
  if (inherited && PLACES.test(name)) return [inherited];
  if (name === "TMPDIR") return ["/tmp"];
  return [inherited || scope.sourced || SET_BY_THE_SHELL.test(name) ? UNKNOWN : UNSET];
}

function trim(value: string, operator: string, pattern: string): string {
  if (!isKnown(value + pattern) || value.length > MAX_TRIMMED_LENGTH) return UNKNOWN;
  const matches = matcher(pattern);
  for (let step = 0; step <= value.length; step++) {
    const size = operator.length === 1 ? step : value.length - step;
    if (operator[0] === "#" && matches(value.slice(0, size))) return value.slice(size);
    if (operator[0] === "%" && matches(value.slice(value.length - size))) return value.slice(0, value.length - size);
  }
  return value;
}

/** Whether the variable's value comes out, and not only its length, a few characters, the name before a `=`, or whether it is set. */
export function yieldsValue({ prefix, operation, text }: ParameterExpansionPart): boolean {
  if (operation?.type === "Default") return !operation.operator.endsWith("+");
  return !prefix && !/^\$\{\w+:(?:0?:(?:\d|1[0-2])| -[1-6])\}$|%%=\*\}$/.test(text);
}

/** `text` expands an operand, and so also finds the commands inside it. */
export function expandParameter(
  part: ParameterExpansionPart,
  scope: ShellScope,
  env: Environment,
  text: (word: Word) => string,
): string[] {
  const { parameter, index, operation, prefix } = part;
  const all = lookUp(parameter, scope, env);
  const key = index && text(index);
  const whole = key === "@" || key === "*" || (key === undefined && "@*".includes(parameter));
  const values = whole ? all : [all[Number(key ?? 0)] ?? UNKNOWN];
  const result = (list: string[]): string[] => prefix ? [UNKNOWN] : list;
  if (!operation) return result(values);
  if (operation.type === "Default") {
    const operand = text(operation.operand);
    const absent = values.every((value) => value === UNSET || value === "");
    if (operation.operator.endsWith("?")) return absent ? [UNKNOWN] : result(values);
    if (operation.operator.endsWith("+")) return [absent ? "" : operand];
    if (absent && operation.operator.endsWith("=")) scope.variables.set(parameter, [operand]);
    return result(absent ? [operand] : values);
  }
  if (operation.type === "Remove") {
    const pattern = text(operation.operand);
    return result(values.map((value) => trim(value, operation.operator, pattern)));
  }
  if (operation.type === "Replace") {
    const [from, to] = [text(operation.pattern), text(operation.replacement)];
    const plain = from !== "" && !/[*?[]/.test(from) && isKnown(from) && /^\/+$/.test(operation.operator);
    const replace = (value: string): string =>
      operation.operator === "/" ? value.replace(from, () => to) : value.split(from).join(to);
    return result(values.map((value) => plain && value.length <= MAX_TRIMMED_LENGTH ? replace(value) : UNKNOWN));
  }
  for (const value of Object.values(operation)) if (value?.type === "Word") text(value);
  return [UNKNOWN];
}
