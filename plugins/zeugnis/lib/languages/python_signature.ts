/** What a Python function takes, by its tree. */
import { decoratorsOf, fieldOf, namesOf, type PyNode } from "./python.ts";

export interface Parameter {
  name: string;
  kind: "positional" | "either" | "keyword" | "*" | "**";
  isOptional: boolean;
  type?: string;
  /** Its default, as it is written. */
  value?: string;
}

export const SIMPLE_TYPE = /^(?:str|int|float|bool|bytes|list|dict)$/;

export function parametersOf(fn: PyNode): Parameter[] {
  const found: Parameter[] = [];
  let kind: Parameter["kind"] = "either";
  for (const node of fieldOf(fn, "parameters")!.children) {
    const [, stars, name] = /^(\**)\s*([\p{L}\p{N}_]*)/u.exec(node.text)!;
    if (node.type === "positional_separator") found.forEach((parameter) => parameter.kind = "positional");
    else if (name) {
      const isOptional = !!stars || !!fieldOf(node, "value");
      found.push({
        name,
        kind: stars as "*" | "**" || kind,
        isOptional,
        type: fieldOf(node, "type")?.text,
        value: fieldOf(node, "value")?.text,
      });
    }
    if (stars) kind = "keyword";
  }
  return found;
}

export const decoratorNames = (definition: PyNode): string[] =>
  decoratorsOf(definition).map((node) => namesOf(node).at(-1)!);

/** Whether a decorator may have changed what it takes or gives. */
export const isWrapped = (definition: PyNode): boolean =>
  decoratorNames(definition).some((name) =>
    !/^(?:staticmethod|classmethod|final|override|cache|lru_cache)$/.test(name)
  );

export const statementsOf = (definition: PyNode): PyNode[] => fieldOf(definition, "body")?.children ?? [];

export const nameOf = (definition: PyNode): string => fieldOf(definition, "name")!.text;

export function docstringOf(definition: PyNode): PyNode | undefined {
  const [first] = statementsOf(definition);
  return first?.type === "expression_statement" && first.children[0].type === "string" ? first : undefined;
}

/** It does nothing itself, so its contract is for whatever overrides it. */
export const isStub = (fn: PyNode): boolean =>
  statementsOf(fn).slice(docstringOf(fn) ? 1 : 0).every(({ text }) =>
    /^(?:pass|\.\.\.|return(?: None)?)$|^raise\b/.test(text)
  );

export const methodsOf = (type: PyNode): PyNode[] =>
  statementsOf(type).map((node) => fieldOf(node, "definition") ?? node).filter((node) =>
    node.type === "function_definition"
  );

/** A class's own `__init__`, when nothing else has a say in how it is called. */
export function initOf(type: PyNode): PyNode | undefined {
  const makers = methodsOf(type).filter((method) => /^__(?:init|new)__$/.test(nameOf(method)));
  const isOpen = isWrapped(type) || /metaclass|Enum/.test(fieldOf(type, "superclasses")?.text ?? "");
  return !isOpen && makers.length === 1 && nameOf(makers[0]) === "__init__" && !isWrapped(makers[0])
    ? makers[0]
    : undefined;
}

const REFUSED_LITERALS: Record<string, string[]> = {
  str: ["integer", "float", "true", "false"],
  int: ["string"],
  float: ["string"],
  bool: ["string"],
};

/** Whether `value` is a literal that the annotation rules out. */
export const isRefused = (type: string, value?: PyNode): boolean =>
  !!value && Object.hasOwn(REFUSED_LITERALS, type) && REFUSED_LITERALS[type].includes(value.type);

export const classOf = (definition: PyNode): PyNode | undefined => {
  const owner = (definition.parent?.type === "decorated_definition" ? definition.parent : definition).parent?.parent;
  return owner?.type === "class_definition" ? owner : undefined;
};
