/** Retries in JavaScript and TypeScript. */
import {
  ancestorsOf,
  chainOf,
  findAll,
  isCall,
  isFunction,
  isMember,
  lineOf,
  parentOf,
  type t,
} from "#kit/formats/js_ast.ts";
import type { Candidate } from "../audit/candidates.ts";
import { ownerOf } from "../faked/js_reading.ts";
import { contains, declarationOf, functionName, identifiersIn, nodesOf } from "../languages/js_scopes.ts";
import {
  candidate,
  type Condition,
  type Exit,
  FAILURE,
  type Loop,
  loopCandidates,
  type Recursion,
  recursionCandidates,
  type Stretch,
} from "./retries.ts";

/** A file without any of this is not parsed. */
export const MAY_RETRY = /\bwhile\s*\(|for\s*\([^;\n]*;\s*;|retr(?:y|ies)|attempt|\bcatch\b|\bstatus|\.ok\b/i;

const LOOP = /^(?:While|DoWhile|For|ForOf|ForIn)Statement$/;

type Source = (node: t.Node) => string;

const dotted = (node: t.Node): string => chainOf(node).join(".");
const within = (node: t.Node, outer: t.Node): t.Node[] =>
  [node, ...ancestorsOf(node)].slice(0, ancestorsOf(node).indexOf(outer) + 1);
const namesIn = (root: t.Node): string[] =>
  findAll(
    root,
    (node) => (node.type === "Identifier" || isMember(node)) && (node === root || !isMember(parentOf(node))),
  ).map(dotted);
const conditionOf = (node: t.Node, source: Source): Condition => ({ text: source(node), names: namesIn(node) });
const UNKNOWN: Condition = { text: "?", names: [] };

function conditionsOn(path: t.Node[], source: Source): Condition[] {
  return path.flatMap((each) =>
    each.type === "IfStatement" || each.type === "ConditionalExpression"
      ? [conditionOf(each.test, source)]
      : each.type === "SwitchCase" || LOOP.test(each.type)
      ? [UNKNOWN]
      : []
  );
}

const assignmentsIn = (root: t.Node): t.AssignmentExpression[] =>
  findAll(
    root,
    ({ type }) => type === "AssignmentExpression" || type === "UpdateExpression",
  ) as t.AssignmentExpression[];
const targetOf = (node: t.Node): string =>
  dotted((node as t.AssignmentExpression).left ?? (node as t.UpdateExpression).argument);
const counts = (node: t.AssignmentExpression): boolean =>
  node.operator !== "=" || namesIn(node.right).includes(targetOf(node));

function stretchOf(node: t.Node, owner: string, counted: string[] = []): Stretch {
  const calls = findAll(node, isCall).map(dotted);
  const counters = [
    ...counted,
    ...assignmentsIn(node).filter(counts).map(targetOf),
    ...calls.filter((name) => /\.(?:push|add)$/.test(name)).map((name) => name.replace(/\w+$/, "length")),
  ];
  const derived = (findAll(node, ({ type }) => type === "VariableDeclarator") as t.VariableDeclarator[]).filter((
    { init },
  ) =>
    init && init.type !== "AwaitExpression" &&
    namesIn(init).some((name) => counters.includes(name) || /\.now$/.test(name))
  );
  return {
    line: lineOf(node),
    start: node.start!,
    end: node.end!,
    owner,
    calls: [...calls, ...findAll(node, ({ type }) => type === "YieldExpression").map(() => "yield")],
    counters: [...counters, ...derived.map(({ id }) => dotted(id))],
    caught: findAll(node, ({ type }) => type === "StringLiteral").map((each) => (each as t.StringLiteral).value),
  };
}

function exitsOf(loop: t.Loop, flag: string | undefined, attempt: t.TryStatement | undefined, source: Source): Exit[] {
  const leaves = (node: t.Node): boolean =>
    node.type === "ReturnStatement" || node.type === "ThrowStatement" ||
    (isCall(node) && /^(?:exit|reject)$/.test(chainOf(node).at(-1)!)) ||
    (node.type === "BreakStatement" &&
      (!!node.label || !within(node, loop).some(({ type }) => LOOP.test(type) || type === "SwitchStatement"))) ||
    (node.type === "AssignmentExpression" && source(node.left) === flag);
  return findAll(loop.body, leaves, true).flatMap((node) => {
    const path = within(node, loop);
    // What is thrown inside the attempt is caught.
    if (node.type === "ThrowStatement" && attempt && path.includes(attempt.block)) return [];
    const conditions = conditionsOn(path, source);
    if (node.type === "AssignmentExpression" && source(node.right) !== "true") {
      conditions.push(conditionOf(node, source));
    }
    const skips = !!attempt && attempt.end! < node.start! &&
      findAll(attempt, ({ type }) => type === "ContinueStatement").length > 0;
    return [{
      conditions,
      inHandler: node.type === "ThrowStatement" || path.some(({ type }) => type === "CatchClause"),
      delivers: node.type === "ReturnStatement" && !!node.argument,
      followsAttempt: skips || path.includes(attempt!),
    }];
  });
}

function loopOf(node: t.While | t.ForStatement, source: Source): Loop | undefined {
  const head = node.test ? conditionOf(node.test, source) : { text: "true", names: [] };
  const flag = /^!\s*(\w*(?:succe|done|ok|pass|complete|result|respon|connected|sent)\w*)$/i.exec(head.text)?.[1];
  const kind = /attempt|retr(?:y|ies)|tries/i.test(head.text) && /[<>]/.test(head.text)
    ? "counted"
    : flag || /^(?:true|1)$/.test(head.text) || FAILURE.test(head.text) || /tool_?(?:use|calls)/i.test(head.text)
    ? "endless"
    : undefined;
  if (!kind) return undefined;
  const [attempt] = findAll(
    node.body,
    (each) => each.type === "TryStatement" && each.handler,
    true,
  ) as t.TryStatement[];
  const block = parentOf(node)!;
  return {
    ...stretchOf(node, ownerOf(node)),
    kind,
    head,
    catches: !!attempt,
    adapts: !!attempt &&
      assignmentsIn(attempt.handler!).some((each) => !counts(each) && !/^(?:true|e|err\w*)\b/.test(source(each.right))),
    exits: exitsOf(node, flag, attempt, source),
    repeatsOn: findAll(node.body, ({ type }) => type === "ContinueStatement", true).flatMap((each) =>
      conditionsOn(within(each, node), source)
    ),
    assigned: assignmentsIn(node).map(targetOf),
    isLast: block.type === "BlockStatement" && block.body.at(-1) === node && isFunction(parentOf(block)),
  };
}

function recursionOf(call: t.CallExpression, source: Source): Recursion | undefined {
  const { callee } = call;
  const isMethod = isMember(callee) && callee.object.type === "ThisExpression";
  const name = ((isMethod ? callee.property : callee) as t.Identifier).name;
  const fn = name ? ancestorsOf(call).filter(isFunction).find((each) => functionName(each) === name) : undefined;
  if (!fn || isMethod !== /Method$|^ClassProperty$/.test(fn.type.endsWith("Method") ? fn.type : parentOf(fn)!.type)) {
    return undefined;
  }
  // A variable of the same name hides the function.
  const declared = !isMethod && declarationOf(name, call);
  if (declared && contains(fn.body, declared)) return undefined;
  const path = within(call, fn);
  const parameters = fn.params.map((each) => identifiersIn(each).map(({ name }) => name));
  const changed = call.arguments.flatMap((each, at) =>
    parameters[at]?.join() === source(each).replace(/^\.\.\./, "") ? [] : [{ each, at }]
  );
  const isCount = ({ each, at }: typeof changed[number]): boolean =>
    /^(?:Binary|Update)Expression$/.test(each.type) && namesIn(each).includes(parameters[at]?.[0]);
  const handler = path.find((each, at) =>
    each.type === "CatchClause" ||
    (isCall(each) && at > 0 && chainOf(each).at(-1) === "catch" && !contains(each.callee, call))
  );
  const branch = handler ?? path.findLast(({ type }) => type === "IfStatement");
  if (!branch) return undefined;
  return {
    ...stretchOf(fn, name, changed.flatMap(({ at }) => parameters[at] ?? [])),
    line: lineOf(call),
    inHandler: !!handler,
    conditions: conditionsOn(path, source),
    allConditions: findAll(fn, (each) => /^(?:If|Conditional)/.test(each.type)).map((each) =>
      conditionOf((each as t.IfStatement).test, source)
    ),
    adapts: !changed.every(isCount) || assignmentsIn(branch).some((each) => !counts(each)),
  };
}

export function jsRetries(file: string, text: string, tree: t.File): Candidate[] {
  const source: Source = (node) => text.slice(node.start!, node.end!);
  const unlimited = !/Infinity|INFINITY/.test(text)
    ? []
    : nodesOf(tree, "ObjectProperty").filter((node) =>
      /^(?:max_?)?(?:retries|attempts)$/i.test(chainOf(node.key)[0]) &&
      /^(?:Number\.POSITIVE_)?Infinity$/i.test(source(node.value))
    );
  const named = new Set(
    nodesOf(tree, "FunctionDeclaration", "ClassMethod", "ObjectMethod", "ArrowFunctionExpression", "FunctionExpression")
      .map(functionName),
  );
  return [
    ...unlimited.map((node) =>
      candidate(
        file,
        { line: lineOf(node), owner: ownerOf(node) },
        "allows infinitely many attempts",
        () => !/time|signal|delay\w*max/i.test(source(parentOf(node)!)),
      )
    ),
    ...nodesOf(tree, "WhileStatement", "DoWhileStatement", "ForStatement").flatMap((node) => loopOf(node, source) ?? [])
      .flatMap((loop) => loopCandidates(file, text, loop)),
    ...nodesOf(tree, "CallExpression").filter(({ callee }) =>
      named.has(((isMember(callee) ? callee.property : callee) as t.Identifier).name)
    )
      .flatMap((call) => recursionOf(call, source) ?? []).flatMap((call) => recursionCandidates(file, text, call)),
  ];
}
