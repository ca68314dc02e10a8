/** A workflow is no module: Claude Code runs its body in an async function, with a few globals of its own. */
import { runInNewContext } from "node:vm";
import { chainOf, findAll, isCall, isFunction, lineOf, parentOf, parseJs, type t } from "#kit/formats/js_ast.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { messageOf } from "#kit/util/errors.ts";
import type { Plugin, ReportFinding } from "./plugins.ts";

const PROVIDED = ["agent", "parallel", "pipeline", "phase", "log", "args", "budget", "workflow"];
const GLOBALS = [
  ...PROVIDED,
  "arguments",
  "setTimeout",
  "clearTimeout",
  ...runInNewContext("Object.getOwnPropertyNames(globalThis)") as string[],
];
/** A function in a workflow may await. These are errors only in a module or only in a script. */
const HARMLESS = /ImportOutsideModule|StrictDelete/;

const identifiersIn = (node: t.Node | null | undefined): string[] =>
  node ? findAll(node, ({ type }) => type === "Identifier").map((each) => (each as t.Identifier).name) : [];

/** Scopes are not told apart, so a name that is declared anywhere is never reported. */
function declaredIn(tree: t.File): Set<string> {
  return new Set(
    findAll(tree, () => true).flatMap((node) => {
      const { id, param, local } = node as { id?: t.Node; param?: t.Node; local?: t.Node };
      return [id, param, local, ...isFunction(node) ? node.params : []].flatMap(identifiersIn);
    }),
  );
}

function isReference(node: t.Node): boolean {
  const parent = parentOf(node) as t.Node & {
    property?: t.Node;
    key?: t.Node;
    label?: t.Node;
    computed?: boolean;
    operator?: string;
  };
  const isName = ((parent.property === node || parent.key === node) && !parent.computed) || parent.label === node;
  return node.type === "Identifier" && !isName && parent.operator !== "typeof" &&
    !/Specifier$|^MetaProperty$/.test(parent.type);
}

function hasPlainMeta(first: t.Node | undefined): boolean {
  const [meta] = first?.type === "ExportNamedDeclaration" && first.declaration?.type === "VariableDeclaration"
    ? first.declaration.declarations
    : [];
  const computes = (node: t.Node): boolean =>
    isCall(node) || node.type === "SpreadElement" || (node.type === "Identifier" && isReference(node));
  return !!meta && identifiersIn(meta.id).join() === "meta" && meta.init?.type === "ObjectExpression" &&
    identifiersIn(meta.init).concat(
      findAll(meta.init, ({ type }) => type === "StringLiteral").map((node) => (node as t.StringLiteral).value),
    ).includes("name") &&
    !findAll(meta.init, (node) => node !== meta.init && computes(node)).length;
}

function checkTree(file: string, tree: t.File, report: ReportFinding): void {
  const body = tree.program.body.filter(({ type }) => type !== "ImportDeclaration");
  if (!hasPlainMeta(body[0])) {
    report(
      "workflow-meta",
      file,
      body[0] ? lineOf(body[0]) : 1,
      "the file must begin with `export const meta = { name, description }`, as a plain literal",
    );
  }
  const wrapper = body.find(({ type }) => type === "ExportDefaultDeclaration");
  if (wrapper || !findAll(tree, ({ type }) => type === "ReturnStatement", true).length) {
    const what = wrapper
      ? "nothing calls `export default`, so its body never runs"
      : "there is no top-level `return`, so the workflow gives no result";
    report(
      "workflow-return",
      file,
      wrapper ? lineOf(wrapper) : 1,
      `${what}; put the body at the top level, and end it with \`return\``,
    );
  }
  const declared = declaredIn(tree);
  for (const node of findAll(tree.program, (each) => each !== tree.program)) {
    const name = node.type === "Identifier" && isReference(node) ? node.name : undefined;
    const called = isCall(node)
      ? chainOf(node).join(".")
      : node.type === "NewExpression" && !node.arguments.length
      ? `new ${chainOf(node.callee)}`
      : "";
    if (/^Import(?:Declaration|Expression)?$/.test(node.type) || (name === "require" && !declared.has(name))) {
      report("workflow-import", file, lineOf(node), "a workflow can import nothing; copy in what it needs");
    } else if (name && !declared.has(name) && !GLOBALS.includes(name)) {
      report("workflow-global", file, lineOf(node), unknownName("name", name, [...PROVIDED, ...declared]));
    }
    if (/^(?:Date\.now|Math\.random|new Date)$/.test(called)) {
      report("workflow-clock", file, lineOf(node), `${called}() throws in a workflow; pass the value in args`);
    }
  }
}

export function check(plugin: Plugin, report: ReportFinding): void {
  for (const file of plugin.workflows) {
    let tree: t.File & { errors?: (Error & { reasonCode: string })[] };
    try {
      tree = parseJs(plugin.text(file), file);
      const error = tree.errors?.find(({ reasonCode }) => !HARMLESS.test(reasonCode));
      if (error) throw error;
    } catch (error) {
      report("workflow-syntax", file, (error as { loc?: { line: number } }).loc?.line ?? 1, messageOf(error));
      continue;
    }
    checkTree(file, tree, report);
  }
}
