/** The frontmatter of a domain's `CLAUDE.md`: real YAML, and still readable when it is not. */
import { frontmatterValue, splitFrontmatter } from "#kit/formats/frontmatter.ts";
import { isObject } from "#kit/formats/schema.ts";
import { parseYaml } from "#kit/formats/yaml.ts";

export interface Index {
  summary: string;
  status: string;
  related: string[];
  covers: string[];
  /** What is wrong with it, although it could be read. */
  flaw?: string;
}

function yamlOf(text: string): Record<string, unknown> | undefined {
  try {
    const value = parseYaml(text, "CLAUDE.md", "failsafe");
    return isObject(value)
      ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key.toLowerCase(), item]))
      : undefined;
  } catch {
    return undefined;
  }
}

/** One key by itself: as YAML if it can be, and else as the words that were typed. */
function alone(head: string, key: string): unknown {
  const block = new RegExp(`^${key}[ \\t]*:.*(?:\\n[ \\t-].*)*`, "im").exec(head)?.[0].replace(/\n---[^]*/, "") ?? "";
  const items = [...block.matchAll(/^\s*- +(.*)/gm)].map(([, item]) => frontmatterValue(`item: ${item}`, "item"));
  return yamlOf(block)?.[key] ?? (items.length ? items : frontmatterValue(block, key));
}

const textOf = (value: unknown): string => typeof value === "string" ? value.replace(/\s+/g, " ").trim() : "";

function listOf(value: unknown): string[] {
  const items = Array.isArray(value) ? value : textOf(value).replace(/^\[(.*)\]$/, "$1").split(/,(?![^{]*\})/);
  return items.map((item) => textOf(item).replace(/^(["'])(.*)\1$/, "$2")).filter(Boolean);
}

export function parseIndex(text: string): Index {
  const { head: closed, body } = splitFrontmatter(text);
  const head = closed ?? /^---[ \t]*\n([^]*)/.exec(body)?.[1] ?? "";
  const whole = closed === undefined ? undefined : yamlOf(closed);
  const value = (key: string): unknown => whole ? whole[key] : alone(head, key);
  const flaw = whole
    ? undefined
    : closed?.trim()
    ? "its frontmatter is not valid YAML"
    : head.trim()
    ? "its frontmatter is never closed"
    : "it has no frontmatter";
  // A summary in square brackets is words, not a list.
  const summary = typeof value("summary") === "object" ? frontmatterValue(head, "summary") : value("summary");
  return {
    summary: textOf(summary),
    status: textOf(value("status")),
    related: listOf(value("related")),
    covers: listOf(value("covers")),
    flaw,
  };
}
