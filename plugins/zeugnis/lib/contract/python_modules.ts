/** Follows a Python name through imports to its one definition. */
import { dirname, join } from "#kit/util/path.ts";
import { fieldOf, nodesIn, type PyNode } from "../languages/python.ts";
import { classOf } from "../languages/python_signature.ts";
import type { Repo } from "../languages/repo.ts";
import { addTo } from "./drift.ts";

const MAX_HOPS = 8;
const BINDERS = ["assignment", "augmented_assignment", "for_statement", "for_in_clause", "named_expression"];
const PATTERNS = ["parameters", "lambda_parameters", "as_pattern_target", "case_pattern"];
const DEFINITIONS = ["function_definition", "class_definition"];

/** Without a `node` it is the module itself. */
export interface Meaning {
  file: string;
  node?: PyNode;
}

function boundBy(target: PyNode | undefined): string[] {
  if (!target || target.type === "subscript" || target.field === "type" || target.field === "value") return [];
  if (target.type === "attribute") return [`.${fieldOf(target, "attribute")!.text}`];
  return target.type === "identifier" ? [target.text] : target.children.flatMap(boundBy);
}

export class PythonModules {
  /** Every node that binds a name, in any scope. A method or an attribute is listed as ".name". */
  readonly bindings: (file: string) => Promise<Map<string, PyNode[]>>;

  constructor(private readonly repo: Repo) {
    this.bindings = repo.memo((file) => this.bindingsIn(file));
  }

  private async bindingsIn(file: string): Promise<Map<string, PyNode[]>> {
    const module = await this.repo.py(file);
    const names = new Map<string, PyNode[]>();
    const types = [...BINDERS, ...PATTERNS, ...DEFINITIONS, "import_statement", "import_from_statement"];
    for (const node of module ? nodesIn(module, types) : []) {
      if (DEFINITIONS.includes(node.type)) addTo(names, (classOf(node) ? "." : "") + fieldOf(node, "name")!.text, node);
      else if (node.type.startsWith("import")) {
        for (const item of node.children.filter(({ field }) => field !== "module_name")) {
          addTo(names, fieldOf(item, "alias")?.text ?? item.text, item);
        }
      } else {
        const target = PATTERNS.includes(node.type) ? node : fieldOf(node, "left") ?? fieldOf(node, "name");
        for (const name of boundBy(target)) addTo(names, name, node);
      }
    }
    return names;
  }

  fileOf(from: string, dotted: string): string | undefined {
    const [, dots, rest] = /^(\.*)(.*)$/s.exec(dotted)!;
    const folders = [];
    if (dots) folders.push(join(dirname(from), "../".repeat(dots.length - 1)));
    for (let folder = from; !dots && folder !== ".";) {
      folder = dirname(folder);
      if (folder === "." || !this.repo.has(join(folder, "__init__.py"))) folders.push(folder, join(folder, "src"));
    }
    const found = folders.flatMap((folder) => {
      const stem = join(folder, ...rest.split("."));
      return [join(stem, "__init__.py"), `${stem}.py`].filter((file) =>
        this.repo.has(file) && (!!dots || file !== from)
      );
    });
    return new Set(found).size === 1 ? found[0] : undefined;
  }

  /** What a dotted name means in `file`. Undefined when it is bound twice, or by anything but a definition or an import. */
  async resolve(file: string, path: string[], hops = 0): Promise<Meaning | undefined> {
    if (!path.length) return { file };
    if (hops > MAX_HOPS) return undefined;
    const names = await this.bindings(file);
    const length = path.findLastIndex((_, index) => names.has(path.slice(0, index + 1).join("."))) + 1;
    const [bound, rest] = [names.get(path.slice(0, length).join(".")) ?? [], path.slice(length)];
    const inModule = (dotted: string, inner: string[]): Promise<Meaning | undefined> | undefined => {
      const target = this.fileOf(file, dotted);
      return target ? this.resolve(target, inner, hops + 1) : undefined;
    };
    const [node] = bound;
    const isOneImport = bound.every(({ parent }) =>
      parent!.type.startsWith("import") && parent!.text === node.parent!.text
    );
    if (!node || (bound.length > 1 && !isOneImport) || names.get("*")?.some(({ start }) => start > node.start)) {
      return undefined;
    }
    if (names.has(`.${path.at(-1)}`) && rest.length) return undefined;
    if (DEFINITIONS.includes(node.type)) {
      const holder = node.parent!.type === "decorated_definition" ? node.parent!.parent! : node.parent!;
      return holder.type === "module" && !rest.length ? { file, node } : undefined;
    }
    const name = (fieldOf(node, "name") ?? node).text;
    if (node.parent!.type === "import_statement") return inModule(name, rest);
    const from = node.parent!.type === "import_from_statement" && fieldOf(node.parent, "module_name")!.text;
    if (!from) return undefined;
    return rest.length ? inModule(`${from}${from.endsWith(".") ? "" : "."}${name}`, rest) : inModule(from, [name]);
  }
}
