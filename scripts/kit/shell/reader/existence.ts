/** Marks the writes that a command makes only after testing that their file is not there. */
import type { AndOr, CompoundList, PipelineNode, Word } from "unbash";
import { type Expander, textOf } from "./expand.ts";
import type { ShellRecorder } from "./recorder.ts";
import type { ShellScope } from "./scope.ts";

type Tested = { word: Word; holdsIfAbsent: boolean };

const TESTS_FILE = /^-[efs]$/;

function testedIn(node: PipelineNode | AndOr | CompoundList): Tested | undefined {
  if (node.type === "CompoundList") return node.commands.length === 1 ? testedIn(node.commands[0].command) : undefined;
  if (node.type === "TestCommand") {
    const holdsIfAbsent = node.expression.type === "TestNot";
    const test = node.expression.type === "TestNot" ? node.expression.operand : node.expression;
    return test.type === "TestUnary" && TESTS_FILE.test(test.operator)
      ? { word: test.operand, holdsIfAbsent }
      : undefined;
  }
  if (node.type !== "Command" || !["[", "test"].includes(node.name?.value ?? "")) return undefined;
  const words = (node.args as Word[]).filter(({ value }) => value !== "]");
  const holdsIfAbsent = words[0]?.value === "!";
  const [operator, word, ...more] = words.slice(holdsIfAbsent ? 1 : 0);
  return word && more.length === 0 && TESTS_FILE.test(operator.value) ? { word, holdsIfAbsent } : undefined;
}

/** Does `walk`, which reads what runs when `test` has come out as `outcome`. */
export function behindTest<T>(
  test: PipelineNode | AndOr | CompoundList,
  outcome: boolean,
  scope: ShellScope,
  walker: Expander & { report: ShellRecorder },
  walk: () => T,
): T {
  const tested = testedIn(test);
  if (tested?.holdsIfAbsent !== outcome || /\$\(|`/.test(tested.word.text)) return walk();
  const { report } = walker;
  const [path, start] = [report.resolve(scope.cwd, textOf(tested.word, scope, walker)), report.shell.accesses.length];
  const result = walk();
  for (const access of report.shell.accesses.slice(start)) if (access.path === path) access.ifAbsent = true;
  return result;
}
