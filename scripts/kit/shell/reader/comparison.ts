/** Decides the plainest conditions of a script, by which it picks a subcommand: `[ "$1" = reset ]`. */
import type { CompoundList, Word } from "unbash";
import { hasWildcard } from "../../globs/shell_patterns.ts";
import { isKnown } from "../model.ts";
import { type Expander, textOf } from "./expand.ts";
import type { ShellScope } from "./scope.ts";

function sidesOf({ commands }: CompoundList): [left: Word, operator: string, right: Word] | undefined {
  const node = commands.length === 1 ? commands[0].command : undefined;
  if (node?.type === "TestCommand" && node.expression.type === "TestBinary") {
    return [node.expression.left, node.expression.operator, node.expression.right];
  }
  if (node?.type !== "Command" || node.name?.value !== "[" || node.args.length !== 4) return undefined;
  const [left, operator, right] = node.args as Word[];
  return [left, operator.value, right];
}

/** Undefined where the outcome cannot be known. Only a script's arguments count, as a branch may set any variable. */
export function comparison(clause: CompoundList, scope: ShellScope, expander: Expander): boolean | undefined {
  const [left, operator, right] = sidesOf(clause) ?? [];
  if (!left || !right || !/^(?:==?|!=)$/.test(operator!) || !/^"?\$(?:\d|\{\d(?::?-[\w-]*)?\})"?$/.test(left.text)) {
    return undefined;
  }
  const given = textOf(left, scope, expander);
  const isPlain = isKnown(given) && !/[$`]/.test(right.text) && !hasWildcard(right.value);
  return isPlain ? (given === right.value) !== (operator === "!=") : undefined;
}
