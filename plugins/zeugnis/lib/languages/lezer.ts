/** Parses Go and Rust into the same plain nodes as Python, with the node types of the Lezer grammars. */
import { Node, type PyNode } from "./python.ts";

export type SyntaxNode = PyNode;

/** What the grammar could not read. The rest of the tree is still sound. */
const UNREAD = "⚠";

const PARSERS = { go: () => import("@lezer/go"), rust: () => import("@lezer/rust") };

export async function parseLezer(language: keyof typeof PARSERS, text: string): Promise<SyntaxNode> {
  // Go's grammar ends no statement after these words, but does after a name of the same length.
  const read = language === "go" ? text.replace(/\b(?:true|false|nil)\b/g, (word) => word.toUpperCase()) : text;
  const cursor = (await PARSERS[language]()).parser.parse(read).cursor();
  let [line, newline] = [1, text.indexOf("\n")];
  const fill = (parent: SyntaxNode): SyntaxNode => {
    if (!cursor.firstChild()) return parent;
    do {
      const { name, from, to } = cursor;
      if (name !== UNREAD && (!/^[A-Z]/.test(name) || name.endsWith("Comment"))) continue;
      for (; newline >= 0 && newline < from; line++) newline = text.indexOf("\n", newline + 1);
      parent.children.push(fill(new Node(text, name, null, from, to, line, parent)));
    } while (cursor.nextSibling());
    cursor.parent();
    return parent;
  };
  return fill(new Node(text, "SourceFile", null, 0, text.length, 1));
}
