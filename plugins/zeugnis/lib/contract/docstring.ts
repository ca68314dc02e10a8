/** Reads a Python docstring in Google, NumPy or Sphinx style. */
export interface DocumentedName {
  kind: "parameter" | "returns" | "yields" | "raises";
  /** A parameter's or an exception's name; for a result, the words about it. */
  name: string;
  type?: string;
  /** From 0. */
  line: number;
}

const HEADINGS: [RegExp, DocumentedName["kind"]][] = [
  [/^(?:Args|Arguments|(?:Other )?Parameters|Params|Keyword Arg(?:ument)?s)$/i, "parameter"],
  [/^Returns?$/, "returns"],
  [/^Yields?$/, "yields"],
  [/^Raises?$/, "raises"],
];

const indentOf = (line: string): number => line.search(/\S/);
const isRule = (line = ""): boolean => /^\s*-{3,}\s*$/.test(line);

function sphinxEntry(text: string, line: number): DocumentedName[] {
  const [, field, words = "", rest] = /^\s*:(\w+)(?: +([^:]+))?:(?!`)(.*)/.exec(text) ?? [];
  const parts = words.trim().split(/\s+/);
  if (/^(?:param|parameter|arg|argument|key|keyword)$/.test(field)) {
    return [{ kind: "parameter", name: parts.pop()!, type: parts.join(" "), line }];
  }
  if (field === "rtype") return [{ kind: "returns", name: rest.trim(), type: rest.trim(), line }];
  const kind = /^(?:returns?|yields?|raises?)$/.test(field) && `${field.replace(/s$/, "")}s` as DocumentedName["kind"];
  return kind ? [{ kind, name: (kind === "raises" ? words : rest).trim(), line }] : [];
}

function sectionEntries(kind: DocumentedName["kind"], text: string, line: number, isNumpy: boolean): DocumentedName[] {
  if (kind === "raises") return [{ kind, name: text.split(":")[0].trim(), line }];
  if (kind !== "parameter") {
    return [{ kind, name: text, type: isNumpy ? text.split(": ").pop() : /^(\w+):/.exec(text)?.[1], line }];
  }
  const form = isNumpy ? /^(\w+(?:, *\w+)*) *(?::\s*(.*))?$/ : /^(\w+) *(?:\((.*?)\))? *:(?!\/\/)/;
  const [, names, type] = form.exec(text) ?? [];
  return names?.split(/, */).map((name) => ({ kind, name, type: type?.replace(/, optional$/, ""), line })) ?? [];
}

/** An entry's line with those that continue it. */
export function descriptionAt(docstring: string, line: number): string {
  const [first, ...rest] = docstring.split("\n").slice(line);
  const end = rest.findIndex((each) => indentOf(each) <= indentOf(first));
  return [first, ...rest.slice(0, end < 0 ? undefined : end)].join(" ").replace(/\s+/g, " ");
}

/** A block between fences, or indented below a line that ends in `::` or is a code directive. */
const SAMPLE = /^ *```[^]*?^ *```|(?<=^( *)(?:\.\. (?:code(?:-block)?|sourcecode)::.*|\S.*::)$)(?:\n *$|\n\1 .*)+/gm;

export function entriesOf(docstring: string): DocumentedName[] {
  const lines = docstring.replace(SAMPLE, (sample) => sample.replace(/.+/g, "")).split("\n");
  const entries: DocumentedName[] = [];
  for (let at = 0; at < lines.length; at++) {
    entries.push(...sphinxEntry(lines[at], at));
    const [heading, isNumpy] = [lines[at].trim(), isRule(lines[at + 1])];
    const kind = (isNumpy || heading.endsWith(":")) &&
      HEADINGS.find(([form]) => form.test(heading.replace(/:$/, "")))?.[1];
    if (!kind) continue;
    const outer = indentOf(lines[isNumpy ? at + 1 : at]);
    let level: number | undefined;
    for (let next = at + (isNumpy ? 2 : 1); next < lines.length && !isRule(lines[next + 1]); at = next++) {
      const [indent, text] = [indentOf(lines[next]), lines[next].trim()];
      if (indent < 0) continue;
      level ??= indent;
      if (indent < level || (!isNumpy && indent <= outer) || (isNumpy && /^[A-Z][\w ]+:$/.test(text))) break;
      if (indent === level) entries.push(...sectionEntries(kind, text, next, isNumpy));
    }
  }
  return entries.filter(({ kind, name }) =>
    kind !== "parameter" ||
    (/^\w+$/.test(name) && !/^(?:None|Notes?|NOTE|TODO|Examples?|Returns?|Raises|Default|Warning|self|cls)$/.test(name))
  );
}
