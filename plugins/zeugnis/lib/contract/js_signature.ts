/** What a JavaScript or TypeScript function takes and gives, by its tree. */
import { findAll, isFunction, type t } from "#kit/formats/js_ast.ts";

export interface Parameter {
  /** Undefined when it is destructured. */
  name?: string;
  pattern: t.Node;
  isOptional: boolean;
  isRest: boolean;
  primitive?: string;
}

export const PRIMITIVE = /^(?:string|number|boolean)$/;

export function primitiveOf(annotation: t.Node | null | undefined): string | undefined {
  const type = annotation?.type === "TSTypeAnnotation" ? annotation.typeAnnotation.type : "";
  return /^TS(String|Number|Boolean)Keyword$/.exec(type)?.[1].toLowerCase();
}

export const kindOfLiteral = (node: t.Node | null | undefined): string | undefined =>
  ({ StringLiteral: "string", TemplateLiteral: "string", NumericLiteral: "number", BooleanLiteral: "boolean" })[
    node?.type as string
  ];

/** Without TypeScript's `this`, which no caller passes. */
export function parametersOf(fn: t.Function): Parameter[] {
  return fn.params.map((written) => {
    const outer = written.type === "TSParameterProperty" ? written.parameter : written;
    const pattern = outer.type === "AssignmentPattern" ? outer.left : outer;
    const { name, optional, typeAnnotation } = pattern as t.Identifier;
    const isRest = pattern.type === "RestElement";
    const isOptional = outer !== pattern || isRest || !!optional;
    return { name, pattern, isOptional, isRest, primitive: primitiveOf(typeAnnotation) };
  }).filter(({ name }) => name !== "this");
}

export const takesAnything = (fn: t.Function): boolean =>
  !!(fn as t.ClassMethod).decorators?.length ||
  findAll(fn, (node) => node.type === "Identifier" && node.name === "arguments").length > 0;

/** Empty, or only throwing: its contract is for whatever replaces it. */
export const isStub = ({ body }: t.Function): boolean =>
  body.type === "BlockStatement" && (!body.body.length || body.body[0].type === "ThrowStatement");

export const keyOf = (member: t.Node): string | undefined => {
  const { key, computed } = member as t.ObjectProperty;
  return !key || computed ? undefined : (key as t.Identifier).name ?? (key as t.StringLiteral).value;
};

/** The keys of an object or a pattern, unless a spread or a computed key leaves them open. */
export function keysOf(node: t.Node | undefined): string[] | undefined {
  if (node?.type !== "ObjectExpression" && node?.type !== "ObjectPattern") return undefined;
  const keys = node.properties.map(keyOf);
  return keys.includes(undefined) ? undefined : keys as string[];
}

/** The function that a statement or a member defines. */
export function functionIn(node: t.Node | null | undefined): t.Function | undefined {
  if (!node || isFunction(node)) return node ?? undefined;
  switch (node.type) {
    case "ExportNamedDeclaration":
    case "ExportDefaultDeclaration":
      return functionIn(node.declaration);
    case "VariableDeclaration":
      return node.declarations.length === 1 ? functionIn(node.declarations[0]) : undefined;
    case "VariableDeclarator":
      return (node.id as t.Identifier).typeAnnotation ? undefined : functionIn(node.init);
    case "ExpressionStatement":
      return functionIn(node.expression);
    case "AssignmentExpression":
      return functionIn(node.right);
    case "ObjectProperty":
    case "ClassProperty":
      return (node as t.ClassProperty).typeAnnotation ? undefined : functionIn(node.value);
  }
}
