/** The nodes of a JavaScript file by type, and what each name in it stands for. */
import { bare, isFunction, parentOf, type t, walk } from "#kit/formats/js_ast.ts";

type NodeOf<K> = Extract<t.Node, { type: K }>;

const indexes = new WeakMap<t.File, Map<string, t.Node[]>>();

/** One walk serves every check of a file. */
export function nodesOf<K extends t.Node["type"]>(tree: t.File, ...types: K[]): NodeOf<K>[] {
  if (!indexes.has(tree)) {
    const index = new Map<string, t.Node[]>();
    walk(tree, (node) => void (index.get(node.type)?.push(node) ?? index.set(node.type, [node])));
    indexes.set(tree, index);
  }
  return types.flatMap((type) => indexes.get(tree)!.get(type) ?? []) as NodeOf<K>[];
}

export const functionsOf = (tree: t.File): t.Function[] =>
  nodesOf(
    tree,
    "FunctionDeclaration",
    "FunctionExpression",
    "ArrowFunctionExpression",
    "ObjectMethod",
    "ClassMethod",
    "ClassPrivateMethod",
  );

export const contains = (outer: t.Node, inner: t.Node): boolean =>
  outer.start! <= inner.start! && inner.end! <= outer.end!;

export function enclosing(node: t.Node, test: (node: t.Node) => unknown): t.Node | undefined {
  let parent = parentOf(node);
  while (parent && !test(parent)) parent = parentOf(parent);
  return parent;
}

/** Without `await`, casts and parentheses. */
export function awaited(node: t.Node): t.Node {
  const inner = bare(node);
  return inner.type === "AwaitExpression" ? awaited(inner.argument) : inner;
}

export function identifiersIn(pattern: t.Node | null | undefined): t.Identifier[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern];
    case "ObjectPattern":
      return pattern.properties.flatMap((each) => identifiersIn(each.type === "RestElement" ? each : each.value));
    case "ArrayPattern":
      return pattern.elements.flatMap(identifiersIn);
    case "AssignmentPattern":
      return identifiersIn(pattern.left);
    case "RestElement":
      return identifiersIn(pattern.argument);
    case "TSParameterProperty":
      return identifiersIn(pattern.parameter);
    default:
      return [];
  }
}

/** The names that a statement declares. */
export function declaredBy(statement: t.Node | null | undefined): t.Identifier[] {
  if (!statement) return [];
  if (statement.type === "VariableDeclaration") return statement.declarations.flatMap(({ id }) => identifiersIn(id));
  if (statement.type === "ImportDeclaration") return statement.specifiers.map(({ local }) => local);
  if ("declaration" in statement) {
    return /Declar/.test(statement.declaration?.type ?? "") ? declaredBy(statement.declaration) : [];
  }
  return "id" in statement ? identifiersIn(statement.id) : [];
}

const scopes = new WeakMap<t.Node, Map<string, t.Identifier>>();

function namesDeclaredIn(scope: t.Node): Map<string, t.Identifier> | undefined {
  if (!/Program|Block|Function|Method|^For|CatchClause|SwitchCase|ClassExpression/.test(scope.type)) return undefined;
  if (!scopes.has(scope)) {
    const { body, consequent, init, left, param, id } = scope as unknown as Record<string, t.Node>;
    const statements = [body, consequent].find(Array.isArray) as t.Node[] | undefined ?? [init ?? left];
    const names = [
      ...scope.type.endsWith("Expression") ? identifiersIn(id) : [],
      ...(isFunction(scope) ? scope.params : [param]).flatMap(identifiersIn),
      ...statements.flatMap(declaredBy),
    ];
    scopes.set(scope, new Map(names.map((each) => [each.name, each])));
  }
  return scopes.get(scope);
}

/** The identifier that declares a name, as seen from a node. Its parent says how. */
export function declarationOf(name: string, from: t.Node): t.Identifier | undefined {
  for (let scope: t.Node | undefined = from; scope; scope = parentOf(scope)) {
    const found = namesDeclaredIn(scope)?.get(name);
    if (found) return found;
  }
}

const assignments = new WeakMap<t.File, Map<t.Node | undefined, t.Node[]>>();

/** The value of a variable that is given one exactly once, where it is declared or later. */
export function soleValue(tree: t.File, declared: t.Identifier | undefined): t.Node | undefined {
  const holder = declared && parentOf(declared);
  if (holder?.type !== "VariableDeclarator") return undefined;
  if (!assignments.has(tree)) {
    const table = new Map<t.Node | undefined, t.Node[]>();
    for (const node of nodesOf(tree, "AssignmentExpression", "UpdateExpression")) {
      const [target, value] = node.type === "UpdateExpression"
        ? [node.argument, node]
        : [node.left, node.operator === "=" && node.left.type === "Identifier" ? node.right : node];
      for (const { name } of identifiersIn(target)) {
        const key = declarationOf(name, node);
        table.set(key, [...table.get(key) ?? [], value]);
      }
    }
    assignments.set(tree, table);
  }
  const values = [...holder.init ? [holder.init] : [], ...assignments.get(tree)!.get(declared) ?? []];
  return values.length === 1 ? values[0] : undefined;
}

/** An expression itself, or the one value of the variable that it names. */
export function valueOf(tree: t.File, written: t.Node): t.Node {
  const node = bare(written);
  return bare(node.type === "Identifier" && soleValue(tree, declarationOf(node.name, node)) || node);
}

/** The name by which a function is called, if it has one. */
export function functionName(fn: t.Node): string | undefined {
  const holder = parentOf(fn) as unknown as Record<string, t.Node | undefined>;
  const name = (fn as t.FunctionDeclaration).id ?? (fn as t.ClassMethod).key ?? holder.id ?? holder.key ??
    (holder.left as t.MemberExpression)?.property;
  return (name as t.Identifier)?.name ?? (name as unknown as t.PrivateName)?.id?.name;
}

/** Whether it is written out in full, with no name and no call. */
export function isConstant(written: t.Node | null | undefined): boolean {
  const node = written && bare(written);
  switch (node?.type) {
    case "TemplateLiteral":
      return !node.expressions.length;
    case "UnaryExpression":
      return isConstant(node.argument);
    case "BinaryExpression":
      return isConstant(node.left) && isConstant(node.right);
    case "ArrayExpression":
      return node.elements.every(isConstant);
    case "ObjectExpression":
      return node.properties.every((each) =>
        each.type === "ObjectProperty" && !each.computed && isConstant(each.value)
      );
    default:
      return !!node && (node.type.endsWith("Literal") || (node as t.Identifier).name === "undefined");
  }
}
