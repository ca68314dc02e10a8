/** The outline of a Python module. */
import { decoratorsOf, fieldOf, isScope, namesOf, nodesIn, parentsOf, type PyNode } from "../languages/python.ts";
import { distinct, extended, INSTANCE, type Outline, type Reference, type Shape, type Use } from "./outline.ts";

const MAX_DEPTH = 12;
const OPEN_MODULE =
  /^def __getattr__\b|\b(?:globals|locals|vars)\(\)|\bsys\.modules\b|\bexec\(|\blazy_?(?:module|loader|import)/im;
const OPEN_CLASS =
  /\b__(?:getattr|getattribute|dict|new|slots)__\b|\bsetattr\(|\bvars\(self|\bmetaclass\s*=\s*(?!(?:abc\.)?ABCMeta)/;
const PLAIN_BASE = /^(?:object|(?:abc\.)?ABC|(?:typing\.)?Generic\[[^]*|metaclass\s*=[^]*)$/;
const EXPECTS_ABSENCE = /^except\s*(?::|[^:]*\b(?:ImportError|ModuleNotFoundError|AttributeError)\b)/;
const BINDERS = [
  "assignment",
  "augmented_assignment",
  "for_statement",
  "for_in_clause",
  "named_expression",
  "as_pattern_target",
  "case_pattern",
  "type_alias_statement",
  "function_definition",
  "class_definition",
  "import_statement",
  "import_from_statement",
];

function targetsIn(target: PyNode | undefined): PyNode[] {
  if (!target || target.type === "subscript") return [];
  return /^(?:identifier|attribute)$/.test(target.type) ? [target] : target.children.flatMap(targetsIn);
}

const importedBy = (statement: PyNode): PyNode[] => statement.children.filter(({ field }) => field === "name");
const scopeOf = (node: PyNode): PyNode => parentsOf(node).find((each) => isScope(each) || !each.parent)!;

class Reader {
  readonly shapes: Shape[] = [];
  private readonly numbers = new Map<PyNode, number>();
  private readonly scopes = new Map<PyNode, Map<string, PyNode[]>>();

  /** Each name of a scope, with the nodes that bind it. */
  namesIn(scope: PyNode): Map<string, PyNode[]> {
    if (!this.scopes.has(scope)) {
      const names = new Map<string, PyNode[]>();
      const bind = (name: string, by: PyNode): unknown => names.get(name)?.push(by) ?? names.set(name, [by]);
      for (const each of fieldOf(scope, "parameters")?.children ?? []) {
        bind(/\w*/.exec(each.text.replace(/^\*+/, ""))![0], each);
      }
      for (const node of nodesIn(fieldOf(scope, "body") ?? scope, BINDERS, true)) {
        if (node.type.startsWith("import")) {
          for (const item of importedBy(node)) bind(fieldOf(item, "alias")?.text ?? item.text.split(".")[0], item);
        } else {for (const { text } of targetsIn(fieldOf(node, "left") ?? fieldOf(node, "name") ?? node)) {
            bind(text, node);
          }}
      }
      this.scopes.set(scope, names);
    }
    return this.scopes.get(scope)!;
  }

  private fieldsOf(type: PyNode): [string, PyNode][] {
    return nodesIn(type, ["function_definition"]).flatMap((method) =>
      [...this.namesIn(method)].filter(([name]) => name.includes(".")).flatMap(([name, nodes]) =>
        nodes.map((node): [string, PyNode] => [name.split(".").at(-1)!, node])
      )
    );
  }

  private shapeOf(type: PyNode): Reference {
    if (!this.numbers.has(type)) {
      const name = fieldOf(type, "name")!.text;
      const isWrapped = decoratorsOf(type).some((each) =>
        !/^(?:dataclass|final|total_ordering|define|frozen)$/.test(namesOf(each).at(-1)!)
      );
      const members = [...new Set([...this.namesIn(type).keys(), ...this.fieldsOf(type).map(([field]) => field)])];
      const shape: Shape = { name, members, bases: [], isOpen: isWrapped || OPEN_CLASS.test(type.text) };
      this.numbers.set(type, this.shapes.push(shape) - 1);
      for (const base of fieldOf(type, "superclasses")?.children.filter(({ text }) => !PLAIN_BASE.test(text)) ?? []) {
        const reference = this.referenceOf(base.type === "subscript" ? base.children[0] : base, scopeOf(type));
        if (reference) shape.bases.push(reference);
        else shape.isOpen = true;
      }
    }
    return { shape: this.numbers.get(type), path: [] };
  }

  ofBinding([node, ...others]: PyNode[], depth = 0): Reference | undefined {
    const statement = node.parent!;
    if (statement.type === "import_statement") {
      const whole = fieldOf(node, "alias") ? fieldOf(node, "name")!.text : node.text.split(".")[0];
      return others.every(({ parent }) => parent!.type === statement.type) ? { specifier: whole, path: [] } : undefined;
    }
    if (others.length) return undefined;
    if (statement.type === "import_from_statement") {
      return { specifier: fieldOf(statement, "module_name")!.text, path: [(fieldOf(node, "name") ?? node).text] };
    }
    if (node.type === "class_definition") return this.shapeOf(node);
    const [type, value] = [fieldOf(node, "type")?.children[0], fieldOf(node, "right")];
    if (statement.type === "parameters") {
      // The type of `*args` is that of each item.
      if (node.text[0] === "*") return undefined;
      const owner = scopeOf(statement.parent!);
      const isSelf = node === statement.children[0] && node.text === "self" && owner.type === "class_definition";
      return extended(isSelf ? this.shapeOf(owner) : type && this.referenceOf(type, owner, depth + 1), INSTANCE);
    }
    const isPlain = node.type === "assignment" && /^(?:identifier|attribute)$/.test(fieldOf(node, "left")!.type);
    return isPlain && value?.type === "call" ? this.referenceOf(value, scopeOf(node), depth + 1) : undefined;
  }

  referenceOf(node: PyNode, scope: PyNode, depth = 0): Reference | undefined {
    if (depth > MAX_DEPTH) return undefined;
    if (node.type === "call") return extended(this.referenceOf(node.children[0], scope, depth + 1), INSTANCE);
    if (node.type === "attribute") {
      const [object, { text: name }] = [fieldOf(node, "object")!, fieldOf(node, "attribute")!];
      const owner = object.text === "self" && node.parent?.type === "attribute" &&
        parentsOf(node).find(({ type }) => type === "class_definition");
      const given = owner ? this.fieldsOf(owner).filter(([field]) => field === name).map(([, by]) => by) : [];
      return given.length && this.ofBinding(given, depth + 1) ||
        extended(this.referenceOf(object, scope, depth + 1), name);
    }
    if (node.type !== "identifier") return undefined;
    const visible = [
      scope,
      ...parentsOf(scope).filter((each) => !each.parent || (isScope(each) && each.type !== "class_definition")),
    ];
    const bound = visible.map((each) => this.namesIn(each).get(node.text)).find(Boolean);
    return bound && !(bound[0].parent!.type.startsWith("import") && isGuarded(bound[0], ""))
      ? this.ofBinding(bound, depth)
      : undefined;
  }
}

function isGuarded(node: PyNode, name: string): boolean {
  return parentsOf(node).some((each) =>
    (each.type === "try_statement" && each.children.some(({ text }) => EXPECTS_ABSENCE.test(text))) ||
    (each.type === "with_statement" && /raises|suppress/i.test(each.children[0].text)) ||
    (/^(?:if_statement|conditional_expression|boolean_operator)$/.test(each.type) &&
      (new RegExp(`["']${name}["']`).test(each.text) ||
        /version|platform|isinstance|PY\d/i.test(each.text.split("\n")[0])))
  );
}

function usesIn(module: PyNode, reader: Reader, text: string): Use[] {
  const lines = text.split("\n");
  const uses: Use[] = [];
  const add = (node: PyNode, reference: Reference | undefined): void => {
    if (!reference || /#\s*(?:(?:type|pyright|ty): *ignore|pylint: *disable)/.test(lines[node.line - 1])) return;
    if (!isGuarded(node, reference.path.at(-1) ?? "")) uses.push({ ...reference, line: node.line });
  };
  for (const node of nodesIn(module, ["import_statement", "import_from_statement", "attribute"])) {
    if (node.type === "attribute") {
      const isRead = node.field !== "left" && !/pattern|delete/.test(node.parent!.type);
      if (isRead && node.field !== "object") add(node, reader.referenceOf(node, scopeOf(node)));
      continue;
    }
    const from = fieldOf(node, "module_name")?.text;
    if (from && !importedBy(node).length) add(node, { specifier: from, path: [] });
    for (const item of importedBy(node)) {
      const name = (fieldOf(item, "name") ?? item).text;
      add(item, from ? { specifier: from, path: [name] } : { specifier: name, path: [] });
    }
  }
  return distinct(uses);
}

/** Of another's module only the names matter. */
export function pythonOutline(module: PyNode, text: string, withUses: boolean): Outline {
  const reader = new Reader();
  const globals = nodesIn(module, ["global_statement"]).flatMap(({ children }) => children.map((each) => each.text));
  for (const name of globals) reader.namesIn(module).set(name, [module.children[0], module.children[0]]);
  const stars = nodesIn(module, ["wildcard_import"]).map(({ parent }) => fieldOf(parent, "module_name")!.text);
  return {
    exports: [...reader.namesIn(module)].map(([name, nodes]) => [name, reader.ofBinding(nodes) ?? null]),
    stars,
    isOpen: OPEN_MODULE.test(text),
    shapes: reader.shapes,
    uses: withUses ? usesIn(module, reader, text) : [],
  };
}
