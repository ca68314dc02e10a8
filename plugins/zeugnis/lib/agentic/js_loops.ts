/** Retries in JavaScript and TypeScript. */
import { ancestorsOf, chainOf, findAll, isCall, isFunction, lineOf, parentOf, type t } from "#kit/formats/js_ast.ts";
import type { Candidate } from "../audit/audit.ts";
import { candidate, type Exit, type Loop, loopCandidates, recursionCandidates } from "./retries.ts";

/** A file without any of this is not parsed. */
export const MAY_RETRY =
  /while\s*\(\s*(?:true|1|!\s*\w+)\s*\)|for\s*\([^;\n]*;\s*;|retr(?:y|ies)|attempt|catch\b[^}]*(?:sleep|delay|setTimeout)|\bcatch\s*(?:\(\w*\))?\s*\{\s*return (?:await )?[\w.]+\(/i;

const LOOP = /^(?:While|DoWhile|For|ForOf|ForIn)Statement$/;

function ownerOf(node: t.Node): string {
  for (const each of [node, ...ancestorsOf(node)].filter(isFunction)) {
    const holder = parentOf(each);
    const name = (each as t.FunctionDeclaration).id ?? (each as t.ClassMethod).key ??
      (holder as t.VariableDeclarator).id ?? (holder as t.ObjectProperty).key;
    if (name) return chainOf(name).at(-1)!;
  }
  return "this file";
}

const within = (node: t.Node, outer: t.Node): t.Node[] =>
  [node, ...ancestorsOf(node)].slice(0, ancestorsOf(node).indexOf(outer) + 1);

function exitsOf(
  loop: t.Loop,
  flag: string | undefined,
  attempt: t.Node | undefined,
  source: (node: t.Node) => string,
): Exit[] {
  const leaves = (node: t.Node): boolean =>
    node.type === "ReturnStatement" || node.type === "ThrowStatement" ||
    (isCall(node) && /^(?:exit|reject)$/.test(chainOf(node).at(-1)!)) ||
    (node.type === "BreakStatement" &&
      (!!node.label || !within(node, loop).some(({ type }) => LOOP.test(type) || type === "SwitchStatement"))) ||
    (node.type === "AssignmentExpression" && source(node.left) === flag);
  return findAll(loop.body, leaves, true).flatMap((node) => {
    const path = within(node, loop);
    // What is thrown inside the attempt is caught.
    if (node.type === "ThrowStatement" && attempt && path.includes((attempt as t.TryStatement).block)) return [];
    const conditions = path.flatMap((each) =>
      each.type === "IfStatement"
        ? [source(each.test)]
        : each.type === "SwitchCase" || LOOP.test(each.type)
        ? ["?"]
        : []
    );
    if (node.type === "AssignmentExpression" && source(node.right) !== "true") conditions.push(flag!);
    const skips = !!attempt && attempt.end! < node.start! && source(attempt).includes("continue");
    const inHandler = node.type === "ThrowStatement" || path.some(({ type }) => type === "CatchClause");
    return [{
      conditions,
      inHandler,
      delivers: node.type === "ReturnStatement" && !!node.argument,
      followsAttempt: skips || path.includes(attempt!),
    }];
  });
}

function loopOf(node: t.Loop, source: (node: t.Node) => string): Loop | undefined {
  const test = "test" in node ? node.test ? source(node.test) : "true" : "";
  const flag = /^!\s*(\w*(?:succe|done|ok|pass|complete|result|respon)\w*)$/i.exec(test)?.[1];
  const kind = flag || /^(?:true|1)$/.test(test)
    ? "endless"
    : /attempt|retr(?:y|ies)|tries/i.test(test) && /[<>]/.test(test)
    ? "counted"
    : undefined;
  if (!kind) return undefined;
  const [attempt] = findAll(node.body, (each) => each.type === "TryStatement" && each.handler, true);
  const block = parentOf(node)!;
  const isLast = block.type === "BlockStatement" && block.body.at(-1) === node && isFunction(parentOf(block));
  return {
    line: lineOf(node),
    start: node.start!,
    end: node.end!,
    owner: ownerOf(node),
    kind,
    catches: !!attempt,
    exits: exitsOf(node, flag, attempt, source),
    isLast,
  };
}

export function jsRetries(file: string, text: string, tree: t.File): Candidate[] {
  const source = (node: t.Node): string => text.slice(node.start!, node.end!);
  return findAll(tree, ({ type }) => LOOP.test(type) || type === "CatchClause" || type === "ObjectProperty").flatMap(
    (node) => {
      const at = (): Pick<Loop, "line" | "owner"> => ({ line: lineOf(node), owner: ownerOf(node) });
      if (node.type === "ObjectProperty") {
        if (
          !/^(?:max_?)?(?:retries|attempts)$/i.test(chainOf(node.key)[0]) ||
          !/^(?:Number\.POSITIVE_)?Infinity$/i.test(source(node.value))
        ) return [];
        return /time|signal|delay\w*max/i.test(source(parentOf(node)!))
          ? []
          : [candidate(file, at(), "allows infinitely many attempts", () =>
            /infinity/i.test(text.split("\n")[at().line - 1]))];
      }
      if (node.type !== "CatchClause") {
        return [loopOf(node as t.Loop, source) ?? []].flat().flatMap((loop) => loopCandidates(file, text, loop));
      }
      const owner = ancestorsOf(node).find(isFunction);
      const parameters = owner?.params.map((each) => source(each).split(/[\s:=?]/)[0]).join() ?? "";
      const again = findAll(node, (each) =>
        isCall(each) && source(each.callee).replace(/^this\./, "") === at().owner &&
        each.arguments.map(source).join() === parameters, true);
      const isMethod = owner?.type === "ClassMethod" || owner?.type === "ObjectMethod";
      const decides = findAll(
        node,
        ({ type }) => /^(?:If|Switch)Statement$|^(?:Assignment|Conditional|Logical)Expression$/.test(type),
      ).length > 0;
      return again.length && !decides && isMethod === source(again[0]).startsWith("this.")
        ? recursionCandidates(file, at(), source(owner!))
        : [];
    },
  );
}
