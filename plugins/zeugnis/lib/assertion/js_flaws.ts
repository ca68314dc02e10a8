/** The assertions in a JavaScript test that cannot fail it. */
import {
  ancestorsOf,
  bare,
  chainOf,
  findAll,
  isCall,
  isFunction,
  isMember,
  lineOf,
  parentOf,
  type t,
} from "#kit/formats/js_ast.ts";
import type { Edit } from "../audit/candidates.ts";
import { awaited, enclosing } from "../languages/js_scopes.ts";
import { type Flaw, WHAT } from "./flaws.ts";

export const EQUALS =
  /^(?:toBe|toEqual|toStrictEqual|equals?|eql?|(?:strict|deep|deepStrict)Equal|assert(?:Strict)?Equals)$/;
const HOLDS = /^(?:toBeTruthy|assert|ok|isTrue|isOk)$/;
const UNCALLED = /^(?:to[A-Z]\w*|not|resolves|rejects|to|be|have|equal|eql|include|contain|throw)$/;
const ANY_ERROR = /^toBe(?:Defined|Truthy|InstanceOf)$/;
const LOOP = /^(?:For|While|DoWhile)/;

export interface Assertion {
  /** The whole statement's expression. */
  node: t.Node;
  chain: string[];
  actual?: t.Node;
  expected?: t.Node;
}

function assertionOf(node: t.Node): Assertion | undefined {
  const outer = awaited(node);
  const chain = chainOf(outer);
  if (/^assert(?:[A-Z]|$)/.test(chain[0]) && isCall(outer)) {
    return { node, chain, actual: outer.arguments[0], expected: outer.arguments[1] };
  }
  if (chain[0] !== "expect" || (!isCall(outer) && !isMember(outer))) return undefined;
  let subject: t.CallExpression | undefined;
  for (
    let inner: t.Node = outer;
    isCall(inner) || isMember(inner);
    inner = bare(isCall(inner) ? inner.callee : inner.object)
  ) {
    if (isCall(inner)) subject = inner;
  }
  if (
    !subject || !/^expect(?:\.soft|\.fail|\.unreachable)?$/.test(chainOf(subject).join(".")) ||
    subject.arguments.length > 2
  ) return undefined;
  return {
    node,
    chain,
    actual: subject.arguments[0],
    expected: isCall(outer) && outer !== subject ? outer.arguments[0] : undefined,
  };
}

export function assertionsIn(root: t.Node): Assertion[] {
  return findAll(root, ({ type }) => type === "ExpressionStatement" || type === "ArrowFunctionExpression").flatMap((
    node,
  ) =>
    assertionOf(node.type === "ExpressionStatement" ? node.expression : (node as t.ArrowFunctionExpression).body) ?? []
  );
}

/** The source of a node, spacing and the kind of quotes aside. */
type Source = (node: t.Node) => string;

const isTrue = (node: t.Node | undefined): boolean =>
  !!node &&
  ((node.type === "BooleanLiteral" || node.type === "NumericLiteral" || node.type === "StringLiteral") &&
      !!node.value ||
    (node.type === "LogicalExpression" && node.operator === "||" && node.right.type === "BooleanLiteral" &&
      node.right.value));

function isTautology({ chain, actual, expected }: Assertion, source: Source): boolean {
  const matcher = chain.at(-1)!;
  if (!actual || chain.includes("not")) return false;
  if (HOLDS.test(matcher) || (matcher === "true" && actual.type === "BooleanLiteral")) return isTrue(actual);
  if (!expected) return false;
  if (matcher === "toBeGreaterThanOrEqual") {
    return isMember(actual) && chainOf(actual).at(-1) === "length" && source(expected) === "0";
  }
  // Reading a property twice may test a getter's cache.
  const isPlain = /^(?:Identifier|(?:Boolean|Numeric|String|Null)Literal)$/.test(actual.type);
  return EQUALS.test(matcher) &&
    ((isPlain && source(actual) === source(expected)) ||
      (actual.type === "LogicalExpression" && isTrue(actual) && source(expected) === "true"));
}

/** Whether a handler lets the failure of an assertion pass: it only logs, or accepts any error at all. */
function ignoresErrors(body: t.Node, source: Source): boolean {
  const statements = body.type === "BlockStatement" ? body.body : [body];
  return statements.every((statement) => {
    const node = statement.type === "ExpressionStatement" ? statement.expression : statement;
    const check = assertionOf(node);
    if (!check) {
      return chainOf(node)[0] === "console" || (node.type === "ReturnStatement" && !node.argument) ||
        /^(?:null|undefined)$/.test(source(node));
    }
    return isTautology(check, source) ||
      (check.actual?.type === "Identifier" && !check.chain.includes("not") && ANY_ERROR.test(check.chain.at(-1)!) &&
        (!check.expected || source(check.expected) === "Error"));
  });
}

function isSwallowed({ node, chain }: Assertion, test: t.Node, source: Source): boolean {
  const path = [node, ...ancestorsOf(node)];
  const inside = path.slice(0, path.indexOf(test));
  const edge = inside.findIndex(isFunction);
  if (chain[1] === "soft" || inside.some(({ type }) => LOOP.test(type) && type !== "ForOfStatement")) return false;
  const guard = inside.slice(0, edge < 0 ? undefined : edge).find((each, index) =>
    each.type === "TryStatement" && each.handler && each.block === inside[index - 1]
  );
  if (guard) return ignoresErrors((guard as t.TryStatement).handler!.body, source);
  const [, then, member, next] = edge < 0 ? [] : inside.slice(edge);
  return isCall(then) && chainOf(then).at(-1) === "then" && isMember(member) && isCall(next) &&
    chainOf(next).at(-1) === "catch" &&
    isFunction(next.arguments[0]) && ignoresErrors(next.arguments[0].body, source);
}

function isUnreachable({ node, chain, actual }: Assertion, test: t.Node, source: Source): boolean {
  // These are written in order not to be reached.
  if (/^(?:fail|unreachable)$/.test(chain.at(-1)!) || actual?.type === "BooleanLiteral") return false;
  const path = [node, ...ancestorsOf(node)];
  return path.slice(1, path.indexOf(test)).some((each, index) => {
    if (each.type === "IfStatement") return each.consequent === path[index] && /^(?:false|0)$/.test(source(each.test));
    const earlier = each.type === "BlockStatement" && path[index].type !== "FunctionDeclaration"
      ? each.body.slice(0, each.body.indexOf(path[index] as t.Statement))
      : [];
    return earlier.some(({ type }) => type === "ReturnStatement" || type === "ThrowStatement");
  });
}

/** For each mock that the test sets up, by the text that calls it, the value that it is told to give. */
function mockValues(test: t.Node, source: Source): [mock: string, value: string][] {
  return (findAll(test, isCall) as t.CallExpression[]).flatMap((call): [string, string][] => {
    const chain = chainOf(call);
    const [given] = call.arguments;
    const sets = /^mock(?:ReturnValue|ResolvedValue|Implementation)(?:Once)?$/.test(chain.at(-1)!);
    if (!given || !(sets || /^(?:vi|jest|mock)\.fn$/.test(chain.join(".")))) return [];
    const value = source(isFunction(given) && !/Value/.test(chain.at(-1)!) ? given.body : given);
    const holder = parentOf(call);
    const target = sets && isMember(call.callee) ? bare(call.callee.object) : undefined;
    const names = [
      holder?.type === "VariableDeclarator" && source(holder.id),
      holder?.type === "AssignmentExpression" && source(holder.left),
    ];
    const owner = holder?.type === "ObjectProperty" ? parentOf(parentOf(holder)!) : undefined;
    if (owner?.type === "VariableDeclarator") {
      names.push(`${source(owner.id)}.${source((holder as t.ObjectProperty).key)}`);
    }
    if (!isCall(target)) names.push(!!target && source(target));
    else if (/^(?:spyOn|mocked)$/.test(chainOf(target).at(-1)!)) {
      names.push(target.arguments.map((each) => source(each).replaceAll('"', "")).join("."));
    }
    return names.flatMap((name): [string, string][] => name ? [[name, value]] : []);
  });
}

function echoes(
  { chain, actual, expected }: Assertion,
  test: t.Node,
  mocks: [string, string][],
  source: Source,
): boolean {
  if (!mocks.length || !actual || !expected || chain.includes("not") || !EQUALS.test(chain.at(-1)!)) return false;
  const [holder] = findAll(
    test,
    (node) => node.type === "VariableDeclarator" && source(node.id) === source(actual),
  ) as t.VariableDeclarator[];
  const call = awaited(holder?.init ?? actual);
  return isCall(call) && mocks.some(([mock, value]) => mock === source(call.callee) && value === source(expected));
}

export interface Style {
  /** `expect` is one that needs a matcher. */
  chains: boolean;
  /** Bun waits for a promise's matcher by itself. */
  waits: boolean;
  /** A constant assertion may be the stand-in of a type test, or be counted by `expect.assertions`. */
  allowsConstants: boolean;
}

/** Only where the test itself can wait: not in a callback of its own, and not beside a `done`. */
function awaitAdded(node: t.Node, test: t.Function): Edit[] | undefined {
  const insert = (at: t.Node, text: string): Edit => ({ start: at.start!, end: at.start!, text });
  if (
    enclosing(node, isFunction) !== test ||
    (!test.async && (test.params.length || test.returnType || test.type === "ObjectMethod"))
  ) return;
  return [...test.async ? [] : [insert(test, "async ")], insert(node, "await ")];
}

export function flawsIn(test: t.Function, assertions: Assertion[], text: string, style: Style): Flaw[] {
  const source: Source = (node) =>
    text.slice(bare(node).start!, bare(node).end!).replace(/'/g, '"').replace(
      /("(?:\\.|[^"\\])*")|\s+|,(?=\s*[}\]])/g,
      "$1",
    );
  const mocks = /mock|\.fn\(/.test(text.slice(test.start!, test.end!)) ? mockValues(test, source) : [];
  return assertions.flatMap((assertion): Flaw[] => {
    const { node, chain } = assertion;
    const flaw = (
      category: Flaw["category"],
      what: string,
      fix?: Edit[],
    ): Flaw[] => [{ category, what, fix, line: lineOf(node), start: node.start!, end: node.end! }];
    const isStatement = parentOf(node)?.type === "ExpressionStatement";
    const outer = awaited(node);
    if (
      chain[0] === "expect" && style.chains &&
      (isCall(outer) ? /^(?:expect|soft)$/.test(chain.at(-1)!) : UNCALLED.test(chain.at(-1)!))
    ) {
      return flaw("missing-matcher", "has an expect whose matcher is missing or never called, so it checks nothing");
    }
    const isPromise = chain.some((name) => /^(?:rejects|resolves|doesNotReject|assertRejects)$/.test(name)) &&
      !/^(?:then|catch|finally)$/.test(chain.at(-1)!);
    if (isPromise && isStatement && outer === bare(node) && !style.waits) {
      return flaw(
        "unawaited-assertion",
        "does not await an assertion on a promise, so it can end first",
        awaitAdded(node, test),
      );
    }
    if (!style.allowsConstants && isTautology(assertion, source)) {
      return flaw("tautology", WHAT.tautology);
    }
    if (isUnreachable(assertion, test, source)) {
      return flaw("unreachable-assertion", "has an assertion that is never reached");
    }
    if (!isPromise && !style.allowsConstants && isSwallowed(assertion, test, source)) {
      return flaw("swallowed-assertion", "catches its own assertion's failure, and passes");
    }
    return echoes(assertion, test, mocks, source)
      ? flaw("mock-echo", "compares a mock with the value that it gave that mock")
      : [];
  });
}
