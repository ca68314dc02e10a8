/** The assertions in a Python test that cannot fail it. */
import { fieldOf, isScope, namesOf, nodesIn, parentsOf, type PyNode } from "../languages/python.ts";
import { type Flaw, WHAT } from "./flaws.ts";

const LITERAL = /^(?:true|false|none|integer|float|string)$/;
const CATCHES_FAILURES = /^except\s*(?::|[^:]*\b(?:Exception|BaseException|AssertionError)\b)/;
const ONLY_LOGS =
  /^(?:pass|\.\.\.|return|(?:print|pytest\.skip|self\.skipTest|(?:log\w*|warnings|traceback)\.\w+)\([^]*)$/;
/** `x == x` is how a class's own comparison is tested. */
const ABOUT_COMPARING = /eq|hash|ident|compar|cmp|reflex|order|singleton|same/i;

export interface Assertion {
  node: PyNode;
  /** What must be true, where it is one expression. */
  condition?: PyNode;
  /** What must be equal. */
  sides?: PyNode[];
}

const source = (node: PyNode): string => node.text.replace(/'/g, '"').replace(/("(?:\\.|[^"\\])*")|\s+/g, "$1");
export const argumentsOf = (call: PyNode): PyNode[] => fieldOf(call, "arguments")?.children ?? [];
export const inner = (node: PyNode): PyNode =>
  /^(?:await|parenthesized_expression)$/.test(node.type) ? inner(node.children[0]) : node;

export function assertionsIn(test: PyNode): Assertion[] {
  return nodesIn(test, ["assert_statement", "call"]).flatMap((node): Assertion[] => {
    if (node.type === "assert_statement") {
      const condition = inner(node.children[0]);
      const [left, operator, right, more] = condition.type === "comparison_operator" ? condition.children : [];
      return [{
        node,
        condition,
        sides: operator && /^(?:==|is)$/.test(operator.type) && !more ? [left, right] : undefined,
      }];
    }
    const name = namesOf(node).at(-1)!;
    if (
      !/^(?:assert|fail$)/.test(name) || /Raises|Warns|Logs/.test(name) || node.parent?.type !== "expression_statement"
    ) return [];
    const given = argumentsOf(node);
    return [{
      node,
      condition: name === "assertTrue" ? given[0] : undefined,
      sides: /^assert(?:Equals?|Is)$/.test(name) && given.length > 1 ? given.slice(0, 2) : undefined,
    }];
  });
}

function isTautology({ condition, sides }: Assertion, name: string): boolean {
  if (sides) {
    const isPlain = LITERAL.test(sides[0].type) || (sides[0].type === "identifier" && !ABOUT_COMPARING.test(name));
    return isPlain && source(sides[0]) === source(sides[1]);
  }
  if (!condition) return false;
  const { type, children, text } = condition;
  if (type === "boolean_operator") {
    return fieldOf(condition, "operator")?.type === "or" && fieldOf(condition, "right")?.type === "true";
  }
  if (type === "comparison_operator") {
    return children.length === 3 && namesOf(children[0]).join() === "len" && />=\s*0$/.test(text);
  }
  // A mock makes up any attribute, so these are mocks themselves, and true.
  if (type === "call") return /^(?:called_(?:once|with|once_with)|not_called)$/.test(namesOf(condition).at(-1)!);
  return type === "true" || /^[1-9]\d*$/.test(text) || (type === "tuple" && children.length > 0);
}

/** The nodes around one, as far as its own function. */
export function around(node: PyNode): PyNode[] {
  const path = [node, ...parentsOf(node)];
  return path.slice(0, path.findIndex(isScope));
}

const managersOf = (node: PyNode): string => node.type === "with_statement" ? node.children[0].text : "";

function isSwallowed({ node }: Assertion): boolean {
  const path = around(node);
  // `pytest.fail` raises what `except Exception` does not catch, and a loop may be a retry.
  if (node.text.startsWith("pytest.") || path.some(({ type }) => type === "while_statement")) return false;
  return path.some((each, index) => {
    if (/\bsuppress\(.*\b(?:Exception|AssertionError)\b/.test(managersOf(each))) return true;
    if (
      each.type !== "try_statement" || path[index - 1].field !== "body" ||
      each.children.some(({ type }) => type === "else_clause")
    ) return false;
    const handler = each.children.find(({ type, text }) => type === "except_clause" && CATCHES_FAILURES.test(text));
    const retries = path.slice(index).some((outer) =>
      outer.type === "for_statement" && nodesIn(outer, ["break_statement", "return_statement"]).length > 0
    );
    return !!handler && !retries && handler.children.at(-1)!.children.every(({ text }) => ONLY_LOGS.test(text));
  });
}

function isUnreachable({ node, condition }: Assertion): boolean {
  if (condition?.type === "false" || condition?.text === "0" || namesOf(node).at(-1) === "fail") return false;
  const path = around(node);
  return path.slice(1).some((each, index) => {
    const child = path[index];
    if (each.type === "if_statement") {
      return child.field === "consequence" && /^(?:False|0)$/.test(fieldOf(each, "condition")!.text);
    }
    // What was raised is known only after the block, which the raising left.
    const caught = /(?:raises|assertRaises\w*)\((?:[^()]|\([^()]*\))*\)\s+as\s+(\w+)$/.exec(managersOf(each))?.[1];
    if (caught) return child.field === "body" && nodesIn(node, ["identifier"]).some(({ text }) => text === caught);
    return each.type === "block" &&
      each.children.some(({ type, start }) =>
        start < child.start && (type === "return_statement" || type === "raise_statement")
      );
  });
}

function echoes({ sides }: Assertion, assignments: PyNode[]): boolean {
  const assigned = (name: string): PyNode[] =>
    assignments.filter((each) => source(fieldOf(each, "left")!) === name).flatMap((each) =>
      fieldOf(each, "right") ?? []
    );
  return !!sides && [sides, sides.toReversed()].some(([actual, expected]) => {
    const holders = actual.type === "identifier" ? assigned(actual.text) : [actual];
    const call = holders.length === 1 ? inner(holders[0]) : undefined;
    if (call?.type !== "call") return false;
    const mock = source(fieldOf(call, "function")!);
    const made = assigned(mock).flatMap(argumentsOf).filter((each) => fieldOf(each, "name")?.text === "return_value")
      .map((each) => fieldOf(each, "value")!);
    return [...assigned(`${mock}.return_value`), ...made].some((value) => source(value) === source(expected));
  });
}

/** A comparison or a mock's assertion that stands alone, where nothing is expected to be raised. */
function isForgotten(statement: PyNode): boolean {
  const [value] = statement.children;
  const standsAlone = value.type === "comparison_operator" ||
    (value.type === "attribute" && /^assert_(?:called|not_called|awaited)/.test(namesOf(value).at(-1)!));
  return standsAlone && around(statement).every(({ type }) => type !== "with_statement" && type !== "try_statement");
}

export function pythonFlaws(test: PyNode, assertions: Assertion[], name: string): Flaw[] {
  const flaw = (
    { line, start, end }: PyNode,
    category: Flaw["category"],
    what: string,
  ): Flaw[] => [{ category, what, line, start, end }];
  const assignments = test.text.includes("return_value") ? nodesIn(test, ["assignment"]) : [];
  const found = assertions.flatMap((assertion) => {
    const { node } = assertion;
    if (isTautology(assertion, name)) {
      return flaw(node, "tautology", WHAT.tautology);
    }
    if (isUnreachable(assertion)) return flaw(node, "unreachable-assertion", "has an assertion that is never reached");
    if (isSwallowed(assertion)) {
      return flaw(node, "swallowed-assertion", "catches its own assertion's failure, and passes");
    }
    return echoes(assertion, assignments)
      ? flaw(node, "mock-echo", "compares a mock with the value that it gave that mock")
      : [];
  });
  const forgotten = nodesIn(test, ["expression_statement"], true).filter(isForgotten)
    .flatMap((node) =>
      flaw(node, "missing-matcher", "has a check without its assert, or without its call, so it checks nothing")
    );
  return [...found, ...forgotten];
}
