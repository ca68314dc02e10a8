/**
 * Reads what mutmut leaves in `mutants/`. A `.meta` file has each key's exit code but no place, so each mutant's edit
 * comes from its generated function, laid over the function in the source.
 */
import { isObject } from "#kit/formats/schema.ts";
import { readBytes, readText } from "#kit/fs/files.ts";
import { messageOf, Unreadable } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { decoratorsOf, fieldOf, namesOf, nodesIn, parentsOf, parsePython, type PyNode } from "../languages/python.ts";
import { COPY_MARKER } from "../marked_copy.ts";
import type { ToolOutput } from "./adapter.ts";
import { diffOf } from "./edits.ts";
import type { Mutant, Shard, Status, Unmeasured } from "./formats.ts";

export const GENERATED = "mutants";
const STATS = `${GENERATED}/mutmut-stats.json`;
const CLASS_SEPARATOR = "\u01c1";

const EXITS: [Status, number[]][] = [
  ["survived", [0]],
  ["killed", [1, 3]],
  ["noTests", [5, 33]],
  ["timeout", [-24, 24, 36, 152, 255]],
  ["interrupted", [2]],
  ["skipped", [34]],
  ["caughtByTypeCheck", [37]],
  ["segfault", [-9, -11]],
];

const KINDS: Record<string, string> = {
  comparison_operator: "EqualityOperator",
  boolean_operator: "LogicalOperator",
  not_operator: "LogicalOperator",
  binary_operator: "ArithmeticOperator",
  unary_operator: "ArithmeticOperator",
  assignment: "Assignment",
  augmented_assignment: "Assignment",
  integer: "NumberLiteral",
  float: "NumberLiteral",
  string: "StringLiteral",
  true: "BooleanLiteral",
  false: "BooleanLiteral",
  argument_list: "CallArgument",
};

export const outputsOf = ({ files }: Shard): string[] => [
  STATS,
  ...files.flatMap((file) => [`${GENERATED}/${file}`, `${GENERATED}/${file}.meta`]),
];

const statusOf = (exit: unknown): Status =>
  exit === null || exit === undefined
    ? "notChecked"
    : EXITS.find(([, codes]) => codes.includes(exit as number))?.[0] ?? "suspicious";

/** mutmut rewrites its files in place, so one from a cut-off run may be half written. It then says nothing. */
function tableIn(file: string, name: string): Record<string, unknown> {
  const text = readText(file);
  try {
    const table = JSON.parse(text ?? "")[name];
    return isObject(table) ? table : {};
  } catch {
    return {};
  }
}

export function progressOf(copy: string): { done: number; total: number } | undefined {
  const files = tableIn(join(copy, COPY_MARKER), "shard").files as string[] | undefined ?? [];
  const exits = files.flatMap((file) =>
    Object.values(tableIn(join(copy, GENERATED, `${file}.meta`), "exit_code_by_key"))
  );
  return exits.length ? { done: exits.filter((exit) => exit !== null).length, total: exits.length } : undefined;
}

const nameOf = (definition: PyNode): string => fieldOf(definition, "name")!.text;
const startOf = (definition: PyNode): number => fieldOf(definition, "name")!.end;

/** Without trailing comments, which the parser gives to a block in one place and not in another. */
function endOf(node: PyNode): number {
  const last = node.children.at(-1);
  const goesOn = last && (node.type === "block" || /^(?:block|(?:elif|else|except|finally)_clause)$/.test(last.type) ||
    node.type === "decorated_definition");
  return goesOn ? endOf(last) : node.end;
}

const classOf = (definition: PyNode): PyNode | undefined =>
  parentsOf(definition).find(({ type }) => type === "class_definition");

function mangled(definition: PyNode): string {
  const owner = classOf(definition);
  return owner ? ["x", nameOf(owner), nameOf(definition)].join(CLASS_SEPARATOR) : `x_${nameOf(definition)}`;
}

/** Functions and methods, without those inside a function. */
const functionsIn = (scope: PyNode): PyNode[] =>
  scope.children.flatMap((child) => child.type === "function_definition" ? [child] : functionsIn(child));

/** The least change that turns `before` into `after`. */
function difference(before: string, after: string): Mutant["edit"] {
  const shortest = Math.min(before.length, after.length);
  let [start, kept] = [0, 0];
  while (start < shortest && before[start] === after[start]) start++;
  while (kept < shortest - start && before.at(-1 - kept) === after.at(-1 - kept)) kept++;
  return { start, end: before.length - kept, replacement: after.slice(start, after.length - kept) };
}

function kindAt(node: PyNode, start: number, end: number): string | undefined {
  const inner = node.children.find((child) => child.start <= start && end <= child.end);
  return (inner && kindAt(inner, start, end)) ?? KINDS[node.type];
}

function unmeasuredIn(file: string, module: PyNode, mutated: Set<PyNode>): Unmeasured[] {
  const functions = functionsIn(module).filter((each) => !mutated.has(each)).map((each) => {
    const owner = classOf(each);
    const isDecorated = [each, owner].some((node) => node && decoratorsOf(node).length > 0);
    const reason = `mutmut made no mutants of ${nameOf(each)}${isDecorated ? ", as it skips decorated code" : ""}`;
    return { file, line: each.line, reason };
  });
  const statements = (scope: PyNode): PyNode[] =>
    scope.children.flatMap((child) => {
      const node = fieldOf(child, "definition") ?? child;
      if (node.type === "class_definition") return statements(fieldOf(node, "body")!);
      const isDocstring = node.type === "expression_statement" && node.children[0].type === "string";
      return isDocstring || /import|^pass_|^function_definition/.test(node.type) ? [] : [node];
    });
  const [first] = statements(module);
  const reason = "mutmut makes no mutants of code outside functions, which starts here";
  return [...first ? [{ file, line: first.line, reason }] : [], ...functions];
}

async function parsed(file: string, text: string): Promise<PyNode> {
  try {
    return await parsePython(text);
  } catch (error) {
    throw new Unreadable(`${file}: ${messageOf(error)}`);
  }
}

async function readFile(copy: string, file: string, reach: Record<string, unknown>): Promise<ToolOutput | undefined> {
  const meta = join(copy, GENERATED, `${file}.meta`);
  const [source, generated] = [file, `${GENERATED}/${file}`].map((path) => readBytes(join(copy, path))?.toString());
  // It is written once the generated file is whole.
  if (!readBytes(meta) || source === undefined || generated === undefined) return undefined;
  // Python has read the source with its line ends made plain.
  const text = source.replaceAll("\r\n", "\n");
  const dropped = [...source.matchAll(/\r\n/g)].map(({ index }, count) => index - count);
  const inSource = (offset: number): number => offset + dropped.filter((at) => at < offset).length;
  const module = await parsed(file, text);
  const copies = functionsIn(await parsed(`${GENERATED}/${file}`, generated));
  const originals = functionsIn(module);
  const calledOnImport = nodesIn(module, ["call"], true).map((call) => namesOf(call).at(-1));
  const exits = tableIn(meta, "exit_code_by_key");
  const prefix = `${file.slice(0, -".py".length).replaceAll("/", ".").replace(/^src\./, "")}.`
    .replace(".__init__.", ".");
  const mutated = new Set<PyNode>();
  const mutants = new Map<string, Mutant>();
  let original: PyNode | undefined;
  for (const each of copies) {
    const [, name, number] = /^(x.+)__mutmut_(orig|\d+)$/.exec(nameOf(each)) ?? [];
    if (!name) continue;
    const body = generated.slice(startOf(each), endOf(each));
    if (number === "orig") {
      original = originals.findLast((one) => mangled(one) === name && text.slice(startOf(one), endOf(one)) === body);
      continue;
    }
    if (!original || mangled(original) !== name) {
      throw new Unreadable(`${GENERATED}/${file}: ${nameOf(each)} was not made from ${file} as it is in this copy`);
    }
    mutated.add(original);
    const change = difference(text.slice(startOf(original), endOf(original)), body);
    const [start, end] = [startOf(original) + change.start, startOf(original) + change.end];
    const replacement = dropped.length ? change.replacement.replaceAll("\n", "\r\n") : change.replacement;
    const edit = { start: inSource(start), end: inSource(end), replacement };
    const id = prefix + nameOf(each);
    const status = statusOf(exits[id]);
    const tests = reach[prefix + name];
    const isReached = Array.isArray(tests) && tests.length > 0;
    const alias = Object.keys(reach).find((key) => key.endsWith(`.${name}`) && key !== prefix + name);
    // With a key that fits no loaded function, the original runs and nothing says so.
    const suspect = exits[id] === 3
      ? "pytest ended with an internal error"
      : status === "survived" && !isReached
      ? "no test is known to reach this key, so the original may have run"
      : status === "noTests" && alias && (`.${prefix}${name}`.endsWith(`.${alias}`) || alias.endsWith(prefix + name))
      ? `the tests import it as ${alias}, which is not mutmut's key`
      : (status === "survived" || status === "noTests") && calledOnImport.includes(nameOf(original))
      ? "it is called on import, before mutmut switches the mutant on"
      : undefined;
    mutants.set(id, {
      id,
      file,
      line: text.slice(0, start).split("\n").length,
      kind: kindAt(original, start, end) ?? "Other",
      diff: diffOf(source, edit),
      status,
      edit,
      ...suspect && { suspect },
      ...isReached && { coveredBy: [...new Set(tests.map((test) => String(test).split("::")[0]))].sort() },
    });
  }
  const stray = Object.keys(exits).find((key) => !mutants.has(key));
  if (stray) throw new Unreadable(`${GENERATED}/${file}.meta: ${stray} is no mutant of ${GENERATED}/${file}`);
  return { mutants: [...mutants.values()], unmeasured: unmeasuredIn(file, module, mutated) };
}

export async function readOutput(copy: string, { files }: Shard): Promise<ToolOutput | undefined> {
  const reach = tableIn(join(copy, STATS), "tests_by_mangled_function_name");
  const readings: (ToolOutput | undefined)[] = [];
  for (const file of files) readings.push(await readFile(copy, file, reach));
  if (!readings.some(Boolean)) return undefined;
  return {
    mutants: readings.flatMap((reading) => reading?.mutants ?? []),
    unmeasured: readings.flatMap((reading, index) =>
      reading?.unmeasured ?? [{ file: files[index], reason: "mutmut did not get as far as this file" }]
    ),
  };
}
