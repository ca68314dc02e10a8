/** Parses Python into plain objects, with the node types and field names of tree-sitter-python. */
import { readFileSync } from "node:fs";
import { packageAsset } from "#kit/process/package_asset.ts";
import { once } from "#kit/util/lazy.ts";

export interface PyNode {
  type: string;
  /** What it is to its parent, such as "body". */
  field: string | null;
  start: number;
  end: number;
  line: number;
  parent?: PyNode;
  /** Without punctuation, keywords and comments, unless one has a field, as operators do. */
  children: PyNode[];
  readonly text: string;
}

const parser = once(async () => {
  const { Language, Parser } = await import("web-tree-sitter");
  const wasmBinary = readFileSync(packageAsset(import.meta, "web-tree-sitter/web-tree-sitter.wasm"));
  await Parser.init({ wasmBinary } as never);
  return new Parser().setLanguage(
    await Language.load(readFileSync(packageAsset(import.meta, "tree-sitter-python/tree-sitter-python.wasm"))),
  );
});

export class Node implements PyNode {
  children: PyNode[] = [];
  constructor(
    private readonly source: string,
    readonly type: string,
    readonly field: string | null,
    readonly start: number,
    readonly end: number,
    readonly line: number,
    readonly parent?: PyNode,
  ) {}

  get text(): string {
    return this.source.slice(this.start, this.end);
  }
}

/** Throws on a syntax error: a guess at what was meant would give false findings. */
export async function parsePython(text: string): Promise<PyNode> {
  const tree = (await parser()).parse(text)!;
  const cursor = tree.walk();
  let [line, newline] = [1, text.indexOf("\n")];
  const fill = (parent: PyNode): PyNode => {
    if (!cursor.gotoFirstChild()) return parent;
    do {
      const [type, field] = [cursor.nodeType, cursor.currentFieldName];
      if (type === "comment" || type === "line_continuation" || (!field && !cursor.nodeIsNamed)) continue;
      const start = cursor.startIndex;
      for (; newline >= 0 && newline < start; line++) newline = text.indexOf("\n", newline + 1);
      parent.children.push(fill(new Node(text, type, field, start, cursor.endIndex, line, parent)));
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
    return parent;
  };
  try {
    let fault = tree.rootNode;
    if (!fault.hasError) return fill(new Node(text, "module", null, 0, text.length, 1));
    for (let inner; (inner = fault.children.find((each) => each?.hasError));) fault = inner;
    throw new Error(`a syntax error at line ${fault.startPosition.row + 1}`);
  } finally {
    cursor.delete();
    tree.delete();
  }
}

export const fieldOf = (node: PyNode | undefined, field: string): PyNode | undefined =>
  node?.children.find((child) => child.field === field);

export const isScope = ({ type }: PyNode): boolean =>
  type === "function_definition" || type === "lambda" || type === "class_definition";

/** The nodes of these types, at or below `root`. With `skipsScopes`, what is inside a nested function or class is left out. */
export function nodesIn(root: PyNode, types: string[], skipsScopes = false, found: PyNode[] = []): PyNode[] {
  if (types.includes(root.type)) found.push(root);
  for (const child of root.children) {
    if (!skipsScopes || !isScope(child)) nodesIn(child, types, skipsScopes, found);
    else if (types.includes(child.type)) found.push(child);
  }
  return found;
}

export function parentsOf(node: PyNode): PyNode[] {
  const found = [];
  for (let parent = node.parent; parent; parent = parent.parent) found.push(parent);
  return found;
}

/** The names along a chain, calls left out: `a.b().c` gives a, b, c. One that is no name is "?". */
export function namesOf(node: PyNode | undefined): string[] {
  if (node?.type === "identifier") return [node.text];
  if (node?.type === "call") return namesOf(fieldOf(node, "function"));
  if (node?.type === "await" || node?.type === "decorator") return namesOf(node.children[0]);
  return node?.type === "attribute" ? [...namesOf(fieldOf(node, "object")), fieldOf(node, "attribute")!.text] : ["?"];
}

export const decoratorsOf = (definition: PyNode): PyNode[] =>
  definition.parent?.children.filter(({ type }) => type === "decorator") ?? [];
