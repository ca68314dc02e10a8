/**
 * Parses JavaScript and TypeScript, and walks the result. It is too heavy for a hook.
 *
 * ```ts
 * findAll(parseJs("expect(a).toBe(1)", "a.ts"), isCall).length; // 2
 * ```
 */
import { parse, type ParserPlugin } from "@babel/parser";
import type * as t from "@babel/types";

export type { t };

export const JS_FILE = /\.(?:[cm]?[jt]s|[jt]sx)$/;

/** Throws when it is not JavaScript that we can read. */
export function parseJs(text: string, file: string): t.File {
  const typed = /\.[cm]?tsx?$/.test(file);
  const attempt = (...plugins: ParserPlugin[]): t.File =>
    parse(text, {
      sourceType: "unambiguous",
      errorRecovery: true,
      allowReturnOutsideFunction: true,
      allowAwaitOutsideFunction: true,
      allowUndeclaredExports: true,
      plugins: [
        "decorators",
        "decoratorAutoAccessors",
        "explicitResourceManagement",
        "deprecatedImportAssert",
        ...plugins,
      ],
    }) as t.File;
  if (typed) {
    return attempt(["typescript", { dts: /\.d\.[cm]?ts$/.test(file) }], ...file.endsWith("x") ? ["jsx" as const] : []);
  }
  try {
    return attempt("jsx");
  } catch {
    return attempt("jsx", "flow");
  }
}

/** Visits `node` and all below it, parents first. `visit` returns false to leave a node's inside out. */
export function walk(node: t.Node, visit: (node: t.Node) => boolean | void): void {
  if (visit(node) === false) return;
  const { loc, parent } = node as t.Node & { parent?: t.Node };
  // Reading values by key, from nodes of a hundred shapes, takes a tenth of an audit's time.
  for (const value of Object.values(node)) {
    if (typeof value !== "object" || value === null || value === loc || value === parent) continue;
    if (!Array.isArray(value)) descend(node, value, visit);
    else for (const child of value) if (child) descend(node, child, visit);
  }
}

function descend(parent: t.Node, child: t.Node & { parent?: t.Node }, visit: (node: t.Node) => boolean | void): void {
  const { type } = child as t.Node | t.Comment;
  if (typeof type !== "string" || type === "CommentBlock" || type === "CommentLine") return;
  child.parent = parent;
  walk(child, visit);
}

/** Known for every node that a walk has reached. */
export const parentOf = (node: t.Node): t.Node | undefined => (node as { parent?: t.Node }).parent;

export function ancestorsOf(node: t.Node): t.Node[] {
  const found = [];
  for (let parent = parentOf(node); parent; parent = parentOf(parent)) found.push(parent);
  return found;
}

/** With `skipsFunctions`, what is inside a nested function is left out. */
export function findAll(root: t.Node, test: (node: t.Node) => unknown, skipsFunctions = false): t.Node[] {
  const found: t.Node[] = [];
  walk(root, (node) => {
    if (test(node)) found.push(node);
    return !skipsFunctions || node === root || !isFunction(node);
  });
  return found;
}

export const isFunction = (node: t.Node | null | undefined): node is t.Function =>
  /^(?:Function(?:Declaration|Expression)|ArrowFunctionExpression|(?:Object|Class|ClassPrivate)Method)$/.test(
    node?.type ?? "",
  );

export const isCall = (node: t.Node | null | undefined): node is t.CallExpression =>
  node?.type === "CallExpression" || node?.type === "OptionalCallExpression";

export const isMember = (node: t.Node | null | undefined): node is t.MemberExpression =>
  node?.type === "MemberExpression" || node?.type === "OptionalMemberExpression";

export const lineOf = (node: t.Node): number => node.loc!.start.line;

/** Without casts, `!` and parentheses. */
export function bare(node: t.Node): t.Node {
  return /^(?:TS(?:As|Satisfies|NonNull)Expression|TSTypeAssertion|ParenthesizedExpression)$/.test(node.type)
    ? bare((node as t.TSAsExpression).expression)
    : node;
}

/** The names along a chain, calls left out: `expect(a).not.toBe(b)` gives expect, not, toBe. One that is no name is "?". */
export function chainOf(written: t.Node): string[] {
  const node = bare(written);
  if (node.type === "Identifier") return [node.name];
  if (node.type === "ThisExpression") return ["this"];
  if (isCall(node)) return chainOf(node.callee);
  if (node.type === "TaggedTemplateExpression") return chainOf(node.tag);
  if (node.type === "AwaitExpression") return chainOf(node.argument);
  if (!isMember(node)) return ["?"];
  const key = node.property.type === "PrivateName" ? node.property.id : node.property;
  return [
    ...chainOf(node.object),
    key.type === "StringLiteral" ? key.value : key.type === "Identifier" && !node.computed ? key.name : "?",
  ];
}
