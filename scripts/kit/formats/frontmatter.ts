/**
 * Splits the leading `---` block off a Markdown file.
 *
 * ```ts
 * splitFrontmatter("---\r\nstatus: done\r\n---\r\n# T\r\n"); // { head: "status: done\n", body: "# T\n" }
 * ```
 */

/** Line ends become LF. A block that is never closed is none, and stays in the body. */
export function splitFrontmatter(text: string): { head?: string; body: string } {
  const plain = text.replace(/\r\n?/g, "\n");
  const found = /^---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)(?:[ \t]*\n)*/.exec(plain);
  return found ? { head: found[1], body: plain.slice(found[0].length) } : { body: plain };
}

/** One top-level value, read from its own line, so that a slip elsewhere in the block does not hide it. */
export function frontmatterValue(head: string | undefined, key: string): string | undefined {
  const line = new RegExp(`^["']?${key}["']?[ \\t]*:(.*)$`, "im").exec(head ?? "")?.[1].trim() ?? "";
  const quoted = /^(["'])(.*)\1\s*(?:#.*)?$/.exec(line);
  return (quoted ? quoted[2] : line.replace(/(?:^|\s)#.*/, "")).trim() || undefined;
}
