/** Which names of a JavaScript file have one meaning throughout. */
import { chainOf, findAll, isFunction, isMember, parentOf, type t, walk } from "#kit/formats/js_ast.ts";
import { addTo } from "./drift.ts";
import { functionIn, keyOf } from "./js_signature.ts";

export interface Bindings {
  /** Every node that declares or assigns a name. A member is listed as ".name". */
  names: Map<string, t.Node[]>;
  /** By where the callee ends. */
  calls: Map<number, t.CallExpression>;
}

export function bindingsOf(tree: t.File): Bindings {
  const { names, calls }: Bindings = { names: new Map(), calls: new Map() };
  const bind = (target: t.Node | null | undefined, by: t.Node): void => {
    if (isMember(target)) return addTo(names, `.${chainOf(target).at(-1)}`, by);
    if (target?.type === "Identifier") return addTo(names, target.name, by);
    for (const inner of target ? findAll(target, ({ type }) => type === "Identifier") : []) {
      const holder = parentOf(inner) as t.ObjectProperty;
      if (holder.key !== inner) addTo(names, (inner as t.Identifier).name, target!);
    }
  };
  walk(tree.program, (node) => {
    if (isFunction(node)) node.params.forEach((parameter) => bind(parameter, parameter));
    if (/^(?:VariableDeclarator|(?:Function|Class)Declaration|TSDeclareFunction)$/.test(node.type)) {
      bind((node as t.VariableDeclarator).id, node);
    } else if (/^(?:Class(?:Method|Property)|TSDeclareMethod)$/.test(node.type)) addTo(names, `.${keyOf(node)}`, node);
    else if (node.type === "AssignmentExpression") bind(node.left, node);
    else if (node.type === "CatchClause") bind(node.param, node);
    else if (/^Import\w*Specifier$/.test(node.type)) bind((node as t.ImportSpecifier).local, node);
    else if (node.type === "CallExpression" || node.type === "NewExpression") {
      calls.set(node.callee.end!, node as t.CallExpression);
    }
  });
  return { names, calls };
}

/** The function that a call of `name` runs, if the file gives the name to nothing else. */
export function soleFunction({ names }: Bindings, name: string): t.Function | undefined {
  const [node, other] = names.get(name) ?? names.get(`.${name}`) ?? [];
  if (!node || other || (node as t.ClassDeclaration).decorators?.length) return undefined;
  if (node.type !== "ClassDeclaration") {
    return /^[gs]et$/.test((node as t.ClassMethod).kind) ? undefined : functionIn(node);
  }
  const constructors = node.body.body.filter((member) => keyOf(member) === "constructor");
  return constructors.length === 1 ? functionIn(constructors[0]) : undefined;
}
