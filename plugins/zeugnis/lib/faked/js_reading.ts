/** The handlers, shortcuts and functions of a JavaScript file. */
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
import { escapeRegExp } from "#kit/util/text.ts";
import {
  awaited,
  contains,
  enclosing,
  functionName,
  functionsOf,
  identifiersIn,
  isConstant,
  nodesOf,
  valueOf,
} from "../languages/js_scopes.ts";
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

const statementsOf = (node: t.Node): t.Node[] => node.type === "BlockStatement" ? node.body : [node];
const expressionOf = (node: t.Node): t.Node => awaited(node.type === "ExpressionStatement" ? node.expression : node);
const logs = (node: t.Node): boolean =>
  isCall(expressionOf(node)) && LOGGING.test(chainOf(expressionOf(node)).join("."));

/** Whether the first line of `later` that names a variable uses it without asking whether it has a value. */
function reliesOn(later: string, name: string): boolean {
  const first = new RegExp(`^.*(?<![\\w$.])${escapeRegExp(name)}(?![\\w$]).*`, "m").exec(later)?.[0];
  return !!first && !/\b(?:if|typeof)\b|\?|&&|\|\|/.test(first) && !first.includes(`${name} =`);
}

export const ownerOf = (node: t.Node): string =>
  ancestorsOf(node).filter(isFunction).map(functionName).find(Boolean) ?? "this file";

export function jsReading(tree: t.File, text: string): Reading {
  const source = (node: t.Node): string => text.slice(node.start!, node.end!);
  const commentsIn = (start: number, end: number): string =>
    tree.comments!.filter((each) => each.start! >= start && each.end! <= end).map(({ value }) => value).join("\n");
  const valueFrom = (written: t.Node | null | undefined): Value | undefined => {
    if (!written) return undefined;
    const outer = awaited(written);
    const isWrapped = isCall(outer) && /^Promise\.resolve$|\.(?:json|send)$/.test(chainOf(outer).join(".")) &&
      outer.arguments[0];
    const node = isWrapped ? bare(outer.arguments[0]) : outer;
    const isNamed = node.type === "Identifier" || isCall(node) || isMember(node);
    const value = valueOf(tree, node);
    return {
      text: source(isConstant(value) ? value : written),
      isConstant: isConstant(value),
      name: isNamed ? chainOf(node).join(".") : undefined,
    };
  };
  const returned = (node: t.Node | undefined): Value | undefined =>
    node?.type === "ReturnStatement" ? valueFrom(node.argument) : undefined;

  function handlerOf(place: t.Node, body: t.Node, attempt: t.Node, statement: t.Node | undefined): Handler {
    const statements = statementsOf(body);
    const last = statements.at(-1);
    const isExpression = body.type !== "BlockStatement";
    const work = statements.filter((each) => each.type !== "ReturnStatement" && !(isExpression && isConstant(each)));
    const assigned = last && expressionOf(last);
    const replaces = assigned?.type === "AssignmentExpression" &&
      source(attempt).includes(`${source(assigned.left)} =`);
    const siblings = statement ? (parentOf(statement) as t.BlockStatement).body : undefined;
    const later = Array.isArray(siblings)
      ? siblings.slice(siblings.indexOf(statement as t.Statement) + 1).filter((each) => !logs(each))
      : [];
    const path = ancestorsOf(statement ?? place);
    const returnType = path.find(isFunction)?.returnType;
    const calls = (findAll(attempt, isCall, true) as t.CallExpression[]).map((call) => ({
      name: chainOf(call).join("."),
      isStatement: call === attempt
        ? !!statement
        : /^ExpressionStatement/.test(enclosing(call, ({ type }) => type !== "AwaitExpression")!.type),
    }));
    const answers = later[0] && isCall(expressionOf(later[0])) &&
      /^res\.(?:\w+\.)?(?:json|send)$/.test(chainOf(expressionOf(later[0])).join("."));
    return {
      owner: ownerOf(place),
      line: lineOf(place),
      comments: commentsIn(place.start!, text.indexOf("\n", place.end!) >>> 0),
      isBroad: true,
      does: !work.length ? "nothing" : work.every(logs) ? "logs" : "more",
      rethrows: findAll(body, ({ type }) => type === "ThrowStatement", true).length > 0,
      result: replaces ? valueFrom(assigned.right) : isExpression && !logs(body) ? valueFrom(body) : returned(last),
      then: last?.type === "ReturnStatement" && place.type === "CatchClause"
        ? undefined
        : answers
        ? valueFrom(expressionOf(later[0]))
        : returned(later[0]),
      calls,
      attempt: source(attempt),
      leavesUnset: Array.isArray(siblings) && !statements.length &&
        siblings.flatMap((each) => each.type === "VariableDeclaration" ? each.declarations : []).some(({ id, init }) =>
          !init && id.type === "Identifier" && source(attempt).includes(`${id.name} = `) &&
          !/undefined/.test(source(id)) && reliesOn(later.map(source).join("\n"), id.name)
        ),
      promisesValue: isValueType(returnType ? source(returnType) : undefined),
      isLast: !!statement && !later.length && isFunction(path[1]),
      isNested: path.slice(0, path.findIndex(isFunction)).some((each) =>
        /^(?:CatchClause|For|While)/.test(each.type) ||
        (each.type === "TryStatement" && each.finalizer && contains(each.finalizer, place))
      ),
    };
  }

  function routineOf(fn: t.Function): Routine {
    const waits = (node: t.Node): boolean =>
      node.type === "ExpressionStatement" &&
      findAll(node, (each) => isCall(each) && WAITING.test(chainOf(each).join("."))).length > 0;
    const isBlock = fn.body.type === "BlockStatement";
    const statements = statementsOf(fn.body);
    const last = statements.at(-1);
    const isBare = isBlock && statements.length < 5 &&
      statements.slice(0, -1).every((each) => logs(each) || waits(each));
    const only = isBlock ? isBare ? returned(last) : undefined : isConstant(fn.body) ? valueFrom(fn.body) : undefined;
    const name = functionName(fn);
    const doc = only
      ? [fn, ...ancestorsOf(fn).slice(0, 3)].filter((each) => lineOf(each) === lineOf(fn)).flatMap((each) =>
        each.leadingComments?.slice(-1) ?? []
      )
      : [];
    return {
      owner: name ?? "",
      line: lineOf(fn),
      comments: only ? commentsIn(fn.start!, fn.end!) : "",
      only,
      parameters: fn.params.flatMap(identifiersIn).map(({ name }) => name),
      isMethod: /Method$/.test(fn.type) || /Property$|^Assignment/.test(parentOf(fn)!.type) ||
        !!enclosing(fn, isFunction),
      doc: doc.map(({ value }) => value).join("\n"),
      body: only ? source(fn.body) : "",
    };
  }

  return {
    handlers: () => [
      ...nodesOf(tree, "TryStatement").flatMap((node) =>
        node.handler ? [handlerOf(node.handler, node.handler.body, node.block, node)] : []
      ),
      ...nodesOf(tree, "CallExpression").flatMap((call) => {
        const [callee, [fn]] = [call.callee, call.arguments];
        if (!isMember(callee) || (callee.property as t.Identifier).name !== "catch" || !isFunction(fn)) return [];
        // A promise that nobody waits for is meant to be forgotten.
        const statement = parentOf(call)!.type === "AwaitExpression" ? parentOf(parentOf(call)!) : undefined;
        return [
          handlerOf(fn, fn.body, callee.object, statement?.type === "ExpressionStatement" ? statement : undefined),
        ];
      }),
    ],
    shortcuts: () =>
      nodesOf(tree, "IfStatement").flatMap((node): Shortcut[] => {
        const statements = statementsOf(node.consequent);
        const result = statements.slice(0, -1).every(logs) ? returned(statements.at(-1)) : undefined;
        const end = result && statementsOf((enclosing(node, isFunction) as t.Function)?.body ?? node).at(-1);
        if (!result) return [];
        return [{
          owner: ownerOf(node),
          line: lineOf(node),
          comments: commentsIn(node.leadingComments?.at(-1)?.start ?? node.start!, text.indexOf("\n", node.end!) >>> 0),
          condition: source(node.test),
          result,
          computes: end?.type === "ReturnStatement" && !!end.argument &&
            findAll(end, ({ type }) => type === "BinaryExpression").length > 0,
        }];
      }),
    routines: () => functionsOf(tree).map(routineOf),
  };
}
