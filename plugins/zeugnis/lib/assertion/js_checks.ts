/** Whether a JavaScript test checks anything: itself, through helpers, or by its types. In doubt, it does. */
import {
  ancestorsOf,
  bare,
  chainOf,
  findAll,
  isCall,
  isFunction,
  isMember,
  parentOf,
  type t,
  walk,
} from "#kit/formats/js_ast.ts";
import { dirname, join } from "#kit/util/path.ts";
import { isTestCode } from "../languages/language.ts";
import type { Repo } from "../languages/repo.ts";
import { CHECKING_NAME } from "./flaws.ts";

/** Queries and waits that throw when they find nothing, and the like. */
const THROWING =
  /^(?:(?:get|find)(?:All)?By[A-Z]|waitFor|waitUntil|until|cy$|ok$|(?:strict|deep|not)\w*Equal$|equals?$|throws$|rejects?$|doesNot|ifError$|exec(?:File)?Sync$|invariant$|eventually$|attest$)/;
const TEST_SUPPORT = /test|spec|helper|support|util|common|shared|fixture|harness|suite|assert|expect|chai|e2e/i;
const TYPE_LEVEL = /^TS(?:TypeAliasDeclaration|InterfaceDeclaration|SatisfiesExpression)$/;

/** Whether the compiler is what checks it. */
export function isTypeLevel(test: t.Node, text: string): boolean {
  const isDeclaredOnly = (node: t.Node): boolean =>
    node.type === "VariableDeclarator" && node.id.type === "Identifier" && !!node.id.typeAnnotation &&
    text.replaceAll(`void ${node.id.name}`, "").split(new RegExp(`\\b${node.id.name.replaceAll("$", "\\$")}\\b`))
        .length <= 2;
  return /@ts-expect-error|\$Expect(?:Type|Error)|\bexpectTypeOf\b/.test(text) ||
    findAll(test, (node) => TYPE_LEVEL.test(node.type) || isDeclaredOnly(node)).length > 0;
}

/** Whether its title, or that of a group around it, says so. */
export const isAboutTypes = (test: t.Node): boolean =>
  [test, ...ancestorsOf(test)].some((node) =>
    isCall(node) && node.arguments[0]?.type === "StringLiteral" &&
    /(?<![\w-])typ(?:es?|ed|ing|ings|escript)\b|compil|infer|generic|interface/i.test(node.arguments[0].value)
  );

function namesBound(pattern: t.Node): string[] {
  return findAll(pattern, (node) => node.type === "Identifier").map((node) => (node as t.Identifier).name);
}

/** What a test file declares and imports. */
export class Helpers {
  private readonly declared = new Map<string, t.Node[]>();
  private readonly imported = new Map<string, string>();
  private readonly known = new Map<string, boolean>();

  constructor(private readonly repo: Repo, private readonly file: string, tree: t.File) {
    const declare = (name: string, node: t.Node): unknown =>
      this.declared.get(name)?.push(node) ?? this.declared.set(name, [node]);
    walk(tree, (node) => {
      if (node.type === "ImportDeclaration") {
        for (const { local } of node.specifiers) this.imported.set(local.name, node.source.value);
      } else if ((node.type === "FunctionDeclaration" || node.type === "ClassDeclaration") && node.id) {
        declare(node.id.name, node.body);
      } else if (node.type === "AssignmentExpression" && node.left.type === "Identifier") {
        declare(node.left.name, node.right);
      } else if (node.type === "VariableDeclarator" && node.init) {
        const [source] = findAll(
          node.init,
          (each) =>
            isCall(each) && /^(?:require|\?)$/.test(chainOf(each)[0]) && each.arguments[0]?.type === "StringLiteral",
          true,
        ) as t.CallExpression[];
        for (const name of namesBound(node.id)) {
          if (source) this.imported.set(name, (source.arguments[0] as t.StringLiteral).value);
          else declare(name, node.init);
        }
      }
    });
  }

  private importChecks(source: string): boolean {
    if (source[0] !== ".") {
      return TEST_SUPPORT.test(source) &&
        !/^(?:vitest|node:test|node:util|util|bun:test|@jest\/globals|@testing-library\/.*)$/.test(source);
    }
    const stem = join(dirname(this.file), source).replace(/\.[cm]?[jt]sx?$/, "");
    const found = ["", "/index"].flatMap((end) =>
      ["ts", "js", "tsx", "jsx", "mjs", "cjs", "mts"].map((ending) => `${stem}${end}.${ending}`)
    ).find((path) => this.repo.text(path) !== undefined);
    if (!found) return TEST_SUPPORT.test(source);
    const text = this.repo.text(found)!;
    return /\bexpect\(|\.should\b/.test(text) ||
      (isTestCode(found) && /\bassert|\bthrow\b|\bt\.\w+\(|export \*|\breject\b/.test(text));
  }

  /** A name that the test declares itself is covered by the walk over the test. */
  private nameChecks(name: string, from: t.Node): boolean {
    const source = this.imported.get(name);
    if (source !== undefined) {
      if (!this.known.has(source)) this.known.set(source, this.importChecks(source));
      return this.known.get(source)!;
    }
    const scopes = ancestorsOf(from);
    return (this.declared.get(name) ?? []).filter((node) =>
      scopes.includes(
        ancestorsOf(node).find((each) => isFunction(each) && each.body !== node || each.type === "Program")!,
      ) || parentOf(node)?.type === "AssignmentExpression"
    )
      .some((node) => this.checks(node));
  }

  private readonly visited = new Map<t.Node, boolean>();

  /** The nodes in `without` do not count. */
  checks(root: t.Node, without?: t.Node[]): boolean {
    if (!without && this.visited.has(root)) return this.visited.get(root)!;
    if (!without) this.visited.set(root, false);
    let found = false;
    walk(root, (node) => {
      if (found || without?.includes(node)) return false;
      if (node.type === "ThrowStatement") found = true;
      else if (isCall(node)) {
        found = chainOf(node).some((name) => CHECKING_NAME.test(name) || THROWING.test(name)) ||
          (isMember(node.callee) && chainOf(node).at(-1) === "done");
      } else if (isMember(node)) found = /^(?:should|must|assert)$/.test(chainOf(node).at(-1)!);
      else if (node.type === "Identifier" && (parentOf(node) as t.MemberExpression)?.property !== node) {
        found = node.name === "reject" || this.nameChecks(node.name, node);
      }
    });
    if (!without) this.visited.set(root, found);
    return found;
  }
}

/** A test's context or callback can report a failure, and a function that it was handed may check anything. */
export function reportsThroughParameter(test: t.Function): boolean {
  const own = test.params.flatMap(namesBound);
  const outer = ancestorsOf(test).flatMap((node) =>
    isFunction(node) ? node.params.flatMap(namesBound) : node.type === "ForOfStatement" ? namesBound(node.left) : []
  );
  return findAll(test.body, (node) => {
    if (!isCall(node)) return false;
    const [head, ...rest] = chainOf(node);
    const isBareDone = head === "done" && node.arguments.length === 0;
    const isHandedOn = node.arguments.some((argument) =>
      /^(?:t|done|ctx|context|cb|callback)$/.test((bare(argument) as t.Identifier).name ?? "")
    );
    return isHandedOn ||
      (!isBareDone &&
        (own.includes(head) || head === "this" || (outer.includes(head) && (rest.length === 0 || head === "t"))));
  }).length > 0;
}
