/** The outline of a JavaScript or TypeScript module. */
import { EventEmitter } from "node:events";
import { ancestorsOf, bare, chainOf, isCall, isMember, lineOf, parentOf, type t } from "#kit/formats/js_ast.ts";
import { awaited, declarationOf, declaredBy, enclosing, nodesOf, soleValue } from "../languages/js_scopes.ts";
import {
  distinct,
  extended,
  GLOBALS,
  INSTANCE,
  type Outline,
  type Reference,
  type Shape,
  type Use,
} from "./outline.ts";

const MAX_DEPTH = 12;
const KNOWN_GLOBALS = /^(?:JSON|Math|Object|Array|String|Number|Promise|Date|Reflect|Map|Set|RegExp)$/;
const EXCUSE = /@ts-(?:ignore|expect-error)|no-unresolved|@vite-ignore|webpackIgnore/;
const LITERAL_CLASSES: Record<string, string> = {
  ArrayExpression: "Array",
  StringLiteral: "String",
  TemplateLiteral: "String",
  TSArrayType: "Array",
  TSStringKeyword: "String",
};

const nameOf = (node: t.Node | null | undefined): string | undefined =>
  (node as t.Identifier)?.name ?? (node?.type === "StringLiteral" ? node.value : undefined);
const keyOf = (node: t.Node): string | undefined => {
  const { key, property, computed } = node as unknown as Record<string, t.Node>;
  const name = key ?? property;
  return name?.type === "PrivateName"
    ? `#${name.id.name}`
    : computed && name.type !== "StringLiteral"
    ? undefined
    : nameOf(name);
};
const ofGlobal = (name: string | undefined): Reference | undefined =>
  name ? { specifier: GLOBALS, path: [name, INSTANCE] } : undefined;

/** The module that `require("x")` or `import("x")` loads. */
function loadedBy(node: t.Node): string | undefined {
  if (!isCall(node) || (node.callee.type !== "Import" && nameOf(node.callee) !== "require")) return undefined;
  return node.arguments[0]?.type === "StringLiteral" ? node.arguments[0].value : undefined;
}

class Reader {
  readonly shapes: Shape[] = [];
  private readonly numbers = new Map<t.Node, number>();
  /** For each class, its fields with the types and values that they are given. */
  private readonly fields = new Map<t.Node, [string | undefined, t.Node][]>();

  constructor(private readonly tree: t.File, private readonly text: string) {
    for (const node of nodesOf(tree, "AssignmentExpression")) {
      const owner = isMember(node.left) && bare(node.left.object).type === "ThisExpression" &&
        enclosing(node, ({ type }) => type === "ClassBody");
      if (owner) this.fields.set(owner, [...this.fields.get(owner) ?? [], [keyOf(node.left), node.right]]);
    }
  }

  private shapeOf(node: t.Class | t.ObjectExpression, name: string): Reference {
    if (!this.numbers.has(node)) {
      const isObject = node.type === "ObjectExpression";
      const written = isObject ? node.properties : node.body.body.filter(({ type }) => type !== "StaticBlock");
      const parameters = written.flatMap((each) => (each as t.ClassMethod).params ?? []).flatMap((each) =>
        each.type === "TSParameterProperty"
          ? [nameOf((each.parameter as t.AssignmentPattern).left ?? each.parameter)]
          : []
      );
      const members = [
        ...written.filter((each) => !/^Symbol$/.test(chainOf((each as t.ClassMethod).key ?? each)[0])).map(keyOf),
        ...parameters,
        ...isObject ? [] : (this.fields.get(node.body) ?? []).map(([key]) => key),
      ];
      const merges = nodesOf(this.tree, "TSInterfaceDeclaration", "TSModuleDeclaration").some(({ id }) =>
        nameOf(id) === name
      );
      const isFilled = new RegExp(
        `\\b(?:Proxy|assign|define\\w+|mixin\\w*|extend)\\(\\s*(?:this|${name.replaceAll("$", "\\$")})\\b|\\b${
          name.replaceAll("$", "\\$")
        }(?:\\.prototype)?\\[`,
        "i",
      );
      const shape: Shape = {
        name,
        members: members.filter((each) => each !== undefined),
        bases: [],
        isOpen: members.includes(undefined) || merges || isFilled.test(this.text) ||
          (isObject
            ? !members.length || new RegExp(`[(,]\\s*${name.replaceAll("$", "\\$")}\\s*[,)]`).test(this.text)
            : !!node.decorators?.length || /\bnew Proxy\b/.test(this.text.slice(node.start!, node.end!))),
      };
      this.numbers.set(node, this.shapes.push(shape) - 1);
      const base = !isObject && node.superClass;
      const reference = base ? this.referenceOf(base) : undefined;
      if (
        /^(?:node:)?events$/.test(reference?.specifier ?? "") &&
        /^(?:default|EventEmitter|)$/.test(`${reference!.path}`)
      ) {
        shape.members.push(
          ...[EventEmitter, EventEmitter.prototype, new EventEmitter()].flatMap(Object.getOwnPropertyNames),
        );
      } else if (reference) shape.bases.push(reference);
      else if (base) shape.isOpen = true;
    }
    return { shape: this.numbers.get(node), path: [] };
  }

  private ofType(annotation: t.Node | null | undefined, depth: number): Reference | undefined {
    const type = annotation?.type === "TSTypeAnnotation" ? annotation.typeAnnotation : undefined;
    return type?.type === "TSTypeReference" && type.typeName.type === "Identifier"
      ? extended(this.referenceOf(type.typeName, depth + 1), INSTANCE)
      : ofGlobal(LITERAL_CLASSES[type?.type ?? ""]);
  }

  ofDeclared(declared: t.Identifier, depth = 0): Reference | undefined {
    const holder = parentOf(declared)!;
    if (holder.type.startsWith("Import")) {
      const { source } = parentOf(holder) as t.ImportDeclaration;
      const name = holder.type === "ImportSpecifier" ? nameOf(holder.imported) : "default";
      return { specifier: source.value, path: holder.type === "ImportNamespaceSpecifier" ? [] : [name!] };
    }
    if (holder.type === "ClassDeclaration") return this.shapeOf(holder, declared.name);
    if (declared.typeAnnotation) return this.ofType(declared.typeAnnotation, depth);
    const [pattern, declarator] = ancestorsOf(holder);
    if (pattern?.type === "ObjectPattern" && declarator.type === "VariableDeclarator" && declarator.init) {
      const key = keyOf(holder);
      return key ? extended(this.referenceOf(declarator.init, depth + 1), key) : undefined;
    }
    const value = soleValue(this.tree, declared);
    const inner = value?.type === "TSAsExpression" && !/const$/.test(this.text.slice(value.start!, value.end!))
      ? undefined
      : value && bare(value);
    if (inner?.type === "ObjectExpression" || inner?.type === "ClassExpression") {
      return this.shapeOf(inner, declared.name);
    }
    return inner && this.referenceOf(inner, depth + 1);
  }

  private classAround(node: t.Node): t.Class | undefined {
    const member = enclosing(
      node,
      ({ type }) => /^(?:Function|ObjectMethod|Class(?:Private)?(?:Method|Property))/.test(type),
    );
    const owner = member?.type.startsWith("Class") && nameOf((member as t.ClassMethod).params?.[0]) !== "this" &&
      ancestorsOf(member)[1];
    return owner ? owner as t.Class : undefined;
  }

  private ofField(owner: t.Class, key: string, depth: number): Reference | undefined {
    const declared = owner.body.body.find((each) =>
      each.type.endsWith("Property") && keyOf(each) === key
    ) as t.ClassProperty;
    const parameter = owner.body.body.flatMap((each) => (each as t.ClassMethod).params ?? [])
      .find((each) => each.type === "TSParameterProperty" && nameOf(each.parameter) === key) as t.TSParameterProperty;
    const annotation = (declared ?? parameter?.parameter as t.Identifier)?.typeAnnotation;
    if (annotation) return this.ofType(annotation, depth);
    const assigned = (this.fields.get(owner.body) ?? []).filter(([name]) => name === key).map(([, value]) => value);
    const [value, other] = [declared?.value, ...assigned].filter((each) => each && each.type !== "NullLiteral");
    return value?.type === "NewExpression" && !other ? this.referenceOf(value, depth + 1) : undefined;
  }

  /** A cast hides what it wraps, as its author knows better. */
  referenceOf(node: t.Node, depth = 0): Reference | undefined {
    if (depth > MAX_DEPTH) return undefined;
    if (node.type === "TSNonNullExpression") return this.referenceOf(node.expression, depth + 1);
    if (node.type === "Identifier") {
      const declared = declarationOf(node.name, node);
      if (declared) return this.ofDeclared(declared, depth);
      return KNOWN_GLOBALS.test(node.name) ? { specifier: GLOBALS, path: [node.name] } : undefined;
    }
    if (node.type === "ThisExpression") {
      const owner = this.classAround(node);
      return owner?.id ? extended(this.shapeOf(owner, owner.id.name), INSTANCE) : undefined;
    }
    if (node.type === "NewExpression") return extended(this.referenceOf(node.callee, depth + 1), INSTANCE);
    if (isMember(node)) {
      const [key, owner] = [keyOf(node), node.object.type === "ThisExpression" && this.classAround(node)];
      if (!key) return undefined;
      return owner && this.ofField(owner, key, depth) || extended(this.referenceOf(node.object, depth + 1), key);
    }
    const isLoad = node.type === "AwaitExpression" || (isCall(node) && node.callee.type !== "Import");
    const specifier = isLoad ? loadedBy(awaited(node)) : undefined;
    return specifier === undefined ? ofGlobal(LITERAL_CLASSES[node.type]) : { specifier, path: [] };
  }
}

function moduleExports(tree: t.File, reader: Reader, outline: Outline, isDeclarations: boolean): void {
  const local = (name: string | undefined): Reference | null => {
    const declared = name ? declarationOf(name, tree.program) : undefined;
    return declared && reader.ofDeclared(declared) || null;
  };
  for (const node of tree.program.body) {
    if (node.type === "ExportAllDeclaration") outline.stars.push(node.source.value);
    else if (node.type === "ExportDefaultDeclaration") {
      const { declaration } = node;
      const meaning = declaration.type === "ClassDeclaration"
        ? local(declaration.id?.name)
        : reader.referenceOf(declaration);
      outline.exports.push(["default", meaning ?? null]);
    } else if (
      node.type === "TSExportAssignment" ||
      (node.type === "TSModuleDeclaration" && node.id.type === "StringLiteral" && isDeclarations)
    ) {
      outline.isOpen = true;
    } else if (
      node.type === "ExportNamedDeclaration" || isDeclarations || (node as t.TSImportEqualsDeclaration).isExport
    ) {
      if (node.type !== "ImportDeclaration") {
        for (const { name } of declaredBy(node)) outline.exports.push([name, local(name)]);
      }
      for (const each of node.type === "ExportNamedDeclaration" ? node.specifiers : []) {
        const [{ source }, name] = [node as t.ExportNamedDeclaration, nameOf((each as t.ExportSpecifier).local)];
        outline.exports.push([
          nameOf(each.exported)!,
          source ? { specifier: source.value, path: name ? [name] : [] } : local(name),
        ]);
      }
    }
  }
}

/** Only a module whose every mention of `exports` is understood is closed. */
function commonJsExports(tree: t.File, reader: Reader, outline: Outline): void {
  const isExports = (node: t.Node): boolean =>
    /^(?:module\.)?exports$/.test(isCall(node) ? "" : chainOf(node).join("."));
  const mentions = nodesOf(tree, "Identifier").filter(({ name }) => name === "exports")
    .map((node) => (parentOf(node) as t.MemberExpression).property === node ? parentOf(node)! : node);
  outline.isOpen ||= !mentions.length;
  for (const mention of mentions) {
    const holder = parentOf(mention)!;
    const key = isMember(holder) ? keyOf(holder) : undefined;
    const value = holder.type === "AssignmentExpression" && holder.left === mention ? holder.right : undefined;
    const keys = value?.type === "ObjectExpression" && parentOf(holder)?.type === "ExpressionStatement"
      ? value.properties.map(keyOf)
      : [undefined];
    if (isExports(mention) && key) outline.exports.push([key, null]);
    else if (!isExports(mention) || keys.includes(undefined)) outline.isOpen = true;
    else {
      for (const each of (value as t.ObjectExpression).properties) {
        outline.exports.push([keyOf(each)!, each.type === "ObjectProperty" && reader.referenceOf(each.value) || null]);
      }
    }
  }
}

function usesIn(tree: t.File, reader: Reader, text: string, isTyped: boolean): Use[] {
  const uses: Use[] = [];
  const excused = new Set(
    tree.comments?.filter(({ value }) => EXCUSE.test(value)).flatMap(({ loc }) => [loc!.end.line, loc!.end.line + 1]),
  );
  const add = (node: t.Node, reference: Reference | undefined, mayBeType?: boolean): void => {
    const isExpected = (each: t.Node): boolean =>
      isCall(each) && chainOf(each).some((name) => /throw|reject|^catch$/i.test(name));
    if (
      !reference || excused.has(lineOf(node)) ||
      enclosing(node, isExpected) && isCall(node) && node.callee.type === "Import"
    ) return;
    uses.push({ ...reference, line: lineOf(node), mayBeType });
  };
  const isOptional = (node: t.Node): boolean =>
    !!enclosing(node, (each) => each.type === "TryStatement" && each.handler);
  for (const node of nodesOf(tree, "ImportDeclaration", "ExportNamedDeclaration", "ExportAllDeclaration")) {
    const specifier = node.source?.value;
    if (specifier === undefined || excused.has(lineOf(node)) || parentOf(node) !== tree.program) continue;
    add(node, { specifier, path: [] });
    if ((node as t.ImportDeclaration).attributes?.length) continue;
    for (const each of (node as t.ImportDeclaration).specifiers as t.Node[] ?? []) {
      const name = each.type === "ImportDefaultSpecifier" ? "default" : nameOf(
        each.type === "ImportSpecifier" ? each.imported : each.type === "ExportSpecifier" ? each.local : undefined,
      );
      if (name) {
        add(
          each,
          { specifier, path: [name] },
          (isTyped && !/^[a-z]/.test(name)) || /\btype(?:of)?\s/.test(text.slice(node.start!, node.end!)),
        );
      }
    }
  }
  for (const node of nodesOf(tree, "CallExpression", "NewExpression")) {
    const specifier = loadedBy(node);
    if (specifier !== undefined) {
      if (!isOptional(node)) add(node, { specifier, path: [] });
      continue;
    }
    const reference = reader.referenceOf(node.callee);
    const name = reference?.path.at(-1);
    // Code that first asks whether something is there is ready for its absence.
    const asks = (each: t.Node): boolean => {
      const test = (each as t.IfStatement).test ?? (each as t.LogicalExpression).left;
      return /^(?:If|Conditional|Logical)/.test(each.type) && test.end! <= node.start! &&
        text.slice(test.start!, test.end!).includes(name!);
    };
    const isOptionalLoad = reference?.specifier && node.callee.type === "Identifier" &&
      isOptional(declarationOf(node.callee.name, node) ?? tree);
    if (name && name !== INSTANCE && !isOptionalLoad && !enclosing(node, asks)) add(node.callee, reference);
  }
  // A module that the file replaces has whatever its stand-in has.
  const mocked = new Set(
    [...text.matchAll(/\.(?:mock|doMock|\w*[mM]ockModule|module)\(\s*(?:import\()?["']([^"']+)/g)].map((
      [, specifier],
    ) => specifier),
  );
  return distinct(
    uses.filter(({ specifier, path }) =>
      !path.length || (!mocked.has(specifier!) && !path.some((name) => /^mock(?:[A-Z]|$)/.test(name)))
    ),
  );
}

/** Of another's module only the exports matter. */
export function jsOutline(tree: t.File, file: string, text: string, withUses: boolean): Outline {
  const reader = new Reader(tree, text);
  const [isTyped, isDeclarations] = [/\.[cm]?tsx?$/.test(file), /\.d\.[cm]?ts$/.test(file)];
  const outline: Outline = { exports: [], stars: [], isOpen: false, shapes: reader.shapes, uses: [] };
  moduleExports(tree, reader, outline, isDeclarations);
  if (!tree.program.body.some(({ type }) => type.startsWith("Export")) && (!isTyped || /\bexports\b/.test(text))) {
    outline.isCommonJs = true;
    commonJsExports(tree, reader, outline);
  }
  outline.isOpen ||= isDeclarations && !outline.exports.length && !outline.stars.length;
  if (withUses) outline.uses = usesIn(tree, reader, text, isTyped);
  return outline;
}
