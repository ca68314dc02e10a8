/** The handlers, shortcuts and functions of a Python file. */
import { classOf, docstringOf, nameOf, parametersOf, statementsOf } from "../languages/python_signature.ts";
import { commentsIn } from "../languages/plain_code.ts";
import { decoratorsOf, fieldOf, isScope, namesOf, nodesIn, parentsOf, type PyNode } from "../languages/python.ts";
import {
  type Handler,
  isValueType,
  LOGGING,
  type Reading,
  type Routine,
  type Shortcut,
  type Value,
  WAITING,
} from "./parts.ts";

const functionAround = (node: PyNode): PyNode | undefined =>
  parentsOf(node).find(({ type }) => type === "function_definition");
export const ownerOf = (node: PyNode): string => fieldOf(functionAround(node), "name")?.text ?? "this file";
const callsOnly = (names: RegExp, { type, children: [first] }: PyNode): boolean =>
  type === "expression_statement" && /^(?:call|await)$/.test(first.type) && names.test(namesOf(first).join("."));
const logs = (node: PyNode): boolean => callsOnly(LOGGING, node);

function valueFrom(written: PyNode | undefined): Value | undefined {
  if (!written) return undefined;
  const isWrapped = written.type === "call" && /^(?:jsonify|JSONResponse)$/.test(namesOf(written).join());
  const node = isWrapped && fieldOf(written, "arguments")!.children[0] || written;
  const isNamed = /^(?:identifier|attribute|call|await)$/.test(node.type);
  return {
    text: written.text,
    isConstant: !nodesIn(node, ["identifier"]).length,
    name: isNamed ? namesOf(node).join(".") : undefined,
  };
}

const returned = (node: PyNode | undefined): Value | undefined =>
  node?.type === "return_statement" ? valueFrom(node.children[0]) : undefined;

/** Whether a variable that only the attempt sets is surely read next. Even asking whether it has a value raises then. */
function leavesUnbound(statement: PyNode, fn: PyNode): boolean {
  const attempt = fieldOf(statement, "body")!;
  const names = nodesIn(fn, ["identifier"]).filter(({ field }) => field !== "attribute" && field !== "name");
  return nodesIn(attempt, ["assignment"], true).some(({ children: [target] }) => {
    const other = names.find(({ text, start }) =>
      text === target.text && (start < attempt.start || start > attempt.end)
    );
    if (!other || other.start < statement.end) return false;
    const path = [other, ...parentsOf(other)];
    const own = path.slice(0, path.findIndex(({ start }) => start <= statement.start));
    return own.every(({ type, field, parent }) =>
      !/^(?:block|boolean_operator|conditional_expression|lambda|as_pattern_target)$|_clause$|comprehension|generator/
        .test(type) &&
      !(field === "left" && /^(?:assignment|for_statement)$/.test(parent!.type))
    );
  });
}

export function pythonReading(module: PyNode, file: string): Reading {
  const text = module.text;
  const commentsOf = (start: number, { end }: PyNode): string =>
    commentsIn(text.slice(start, text.indexOf("\n", end) >>> 0), file).join("\n");

  function handlerOf(clause: PyNode): Handler {
    const [statement, statements] = [clause.parent!, clause.children.at(-1)!.children];
    const [attempt, last] = [fieldOf(statement, "body")!, statements.at(-1)!];
    const work = statements.filter(({ text, type }) => type !== "return_statement" && !/^(?:pass|\.\.\.)$/.test(text));
    const assigned = last.children[0]?.type === "assignment" ? last.children[0] : undefined;
    const replaces = assigned && attempt.text.includes(`${fieldOf(assigned, "left")!.text} =`);
    const [path, fn] = [parentsOf(statement), functionAround(statement)];
    const next = statement.parent!.children.find((each) => each.start >= statement.end && !logs(each));
    return {
      owner: ownerOf(clause),
      line: clause.line,
      comments: commentsOf(clause.start, clause),
      isBroad: /^except\s*(?:\(?(?:Base)?Exception\b[^:]*)?:/.test(clause.text),
      does: !work.length ? "nothing" : work.every(logs) ? "logs" : "more",
      rethrows: nodesIn(clause, ["raise_statement"], true).length > 0,
      result: replaces ? valueFrom(fieldOf(assigned, "right")) : returned(last),
      then: last.type === "return_statement" ? undefined : returned(next),
      calls: nodesIn(attempt, ["call"], true).map((call) => ({
        name: namesOf(call).join("."),
        isStatement: parentsOf(call).find(({ type }) => type !== "await")!.type === "expression_statement",
      })),
      attempt: attempt.text,
      leavesUnset: last.type === "pass_statement" && !!fn && leavesUnbound(statement, fn),
      promisesValue: isValueType(fieldOf(fn, "return_type")?.text),
      isLast: !next && path[1]?.type === "function_definition",
      isNested: path.slice(0, path.findIndex(isScope)).some(({ type }) =>
        /^(?:except_clause|finally_clause|for_statement|while_statement)$/.test(type)
      ),
    };
  }

  function routineOf(fn: PyNode): Routine {
    const doc = docstringOf(fn);
    const statements = statementsOf(fn).filter((each) => each !== doc);
    const isBare = statements.slice(0, -1).every((each) => logs(each) || callsOnly(WAITING, each));
    const only = isBare ? returned(statements.at(-1)) : undefined;
    return {
      owner: nameOf(fn),
      line: fn.line,
      comments: only ? commentsOf(fn.start, fn) : "",
      only,
      parameters: parametersOf(fn).map(({ name }) => name).filter((name) => name !== "self" && name !== "cls"),
      isMethod: !!classOf(fn) || decoratorsOf(fn).length > 0 || !!functionAround(fn),
      doc: doc?.text ?? "",
      body: only ? statements.map(({ text }) => text).join("\n") : "",
    };
  }

  return {
    handlers: () => nodesIn(module, ["except_clause"]).map(handlerOf),
    shortcuts: () =>
      nodesIn(module, ["if_statement"]).flatMap((node): Shortcut[] => {
        const block = fieldOf(node, "consequence")!;
        const result = block.children.slice(0, -1).every(logs) ? returned(block.children.at(-1)) : undefined;
        const end = result && statementsOf(functionAround(node) ?? node).at(-1);
        if (!result) return [];
        const lineAbove = text.lastIndexOf("\n", text.lastIndexOf("\n", node.start) - 1) + 1;
        return [{
          owner: ownerOf(node),
          line: node.line,
          comments: commentsOf(/^\s*#/.test(text.slice(lineAbove, node.start)) ? lineAbove : node.start, block),
          condition: fieldOf(node, "condition")!.text,
          result,
          computes: end?.type === "return_statement" && nodesIn(end, ["binary_operator"]).length > 0,
        }];
      }),
    routines: () => nodesIn(module, ["function_definition"]).map(routineOf),
  };
}
