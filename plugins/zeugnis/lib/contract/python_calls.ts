/** Python calls against the function or class that they reach. */
import { type Candidate, checkFiles } from "../audit/candidates.ts";
import { decoratorsOf, fieldOf, isScope, namesOf, nodesIn, parentsOf, type PyNode } from "../languages/python.ts";
import type { Repo } from "../languages/repo.ts";
import { counted, type Drift, drift } from "./drift.ts";
import type { PythonModules } from "./python_modules.ts";
import {
  classOf,
  decoratorNames,
  initOf,
  isRefused,
  isStub,
  isWrapped,
  methodsOf,
  nameOf,
  type Parameter,
  parametersOf,
  statementsOf,
} from "../languages/python_signature.ts";
import { TEST } from "./services.ts";
import { firstList, literalKind, withoutCommentsAndStrings, wordsOf } from "./text.ts";

/** Such calls are judged against stubs, and never run. */
const FOR_TYPE_CHECKER = /(?:^|\/)(?:typing[-_]\w+|tests?\/(?:typing|mypy|pyright))\//;

interface Callee {
  file: string;
  node: PyNode;
  parameters: Parameter[];
  /** The same parameters, read from the characters. */
  written(): string[] | undefined;
}

interface Mismatch extends Pick<Drift, "category" | "severity"> {
  what: string;
  holds(given: string[], taken: string[]): boolean;
}

function calleeOf(file: string, node: PyNode, isBound: boolean): Callee | undefined {
  const parameters = parametersOf(node);
  if (isWrapped(node) || (isBound && parameters[0]?.kind === "*")) return undefined;
  return {
    file,
    node,
    parameters: parameters.slice(+isBound),
    written: () => firstList(node.text, "py")?.slice(+isBound),
  };
}

function dataclassOf(file: string, node: PyNode): Callee | undefined {
  const isPlain = /^@(?:dataclasses\.)?dataclass(?:\((?:(?:frozen|slots|order|eq)=\w+,? ?)*\))?$/.test(
    decoratorsOf(node).map(({ text }) => text).join(),
  );
  const fields = statementsOf(node).map(({ children }) => children[0]).filter((each) =>
    each?.type === "assignment" && fieldOf(each, "type")
  );
  const isOpen = fields.some(({ text }) => /ClassVar|KW_ONLY|kw_only|init\s*=/.test(text));
  if (
    !isPlain || isOpen || fieldOf(node, "superclasses") ||
    methodsOf(node).some((each) => /^__(?:init|new)__$/.test(nameOf(each)))
  ) return undefined;
  const parameters = fields.map((field): Parameter => ({
    name: fieldOf(field, "left")!.text,
    kind: "either",
    isOptional: !!fieldOf(field, "right"),
    type: fieldOf(field, "type")!.text,
  }));
  const indent = /\n([ \t]+)\S/.exec(node.text)?.[1];
  return {
    file,
    node,
    parameters,
    written: () => withoutCommentsAndStrings(node.text, "py").match(new RegExp(`(?<=^${indent})\\w+ *:.*`, "gm")) ?? [],
  };
}

/** For `x.m()` where the calling scope binds `x` once, to a new object, and for a static or class method on its class. */
async function methodOf(
  modules: PythonModules,
  file: string,
  call: PyNode,
  [head, name]: string[],
): Promise<Callee | undefined> {
  const names = await modules.bindings(file);
  const scopeOf = (node: PyNode): PyNode | undefined => parentsOf(node).find(isScope);
  const { start, end } = scopeOf(call) ?? parentsOf(call).at(-1)!;
  const [made, rival] = names.get(head)?.filter((node) => node.start >= start && node.end <= end) ?? [];
  const value = made?.type === "assignment" && fieldOf(made, "left")!.text === head && !rival
    ? fieldOf(made, "right")
    : undefined;
  const isInstance = value?.type === "call" && scopeOf(made) === scopeOf(call);
  const { file: there, node: type } =
    await modules.resolve(file, isInstance ? fieldOf(value, "function")!.text.split(".") : [head]) ?? {};
  if (!there || type?.type !== "class_definition" || isWrapped(type) || /__new__|metaclass/.test(type.text)) {
    return undefined;
  }
  const [method, other] = (await modules.bindings(there)).get(`.${name}`) ?? [];
  if (
    method?.type !== "function_definition" || other || classOf(method) !== type ||
    (there !== file && names.has(`.${name}`))
  ) return undefined;
  const isStatic = decoratorNames(method).includes("staticmethod");
  return isInstance || isStatic || decoratorNames(method).includes("classmethod")
    ? calleeOf(there, method, !isStatic)
    : undefined;
}

async function resolveCallee(modules: PythonModules, file: string, call: PyNode): Promise<Callee | undefined> {
  const written = fieldOf(call, "function")!.text;
  if (!/^[\w.]+$/.test(written)) return undefined;
  const path = written.split(".");
  if (path[0] === "self") {
    const names = await modules.bindings(file);
    const [method, other] = path.length === 2 && names.get(`.${path[1]}`) || [];
    const owner = parentsOf(call).find(({ type }) => type === "class_definition");
    const isOwn = owner && method?.type === "function_definition" && !other && classOf(method) === owner;
    const isRebound = names.get(path[1])?.some((node) => node.parent?.parent?.parent === owner);
    if (!isOwn || isRebound || isStub(method)) return undefined;
    return calleeOf(file, method, !decoratorNames(method).includes("staticmethod"));
  }
  const { file: there, node } = await modules.resolve(file, path) ?? {};
  if (!there || !node) return path.length === 2 ? await methodOf(modules, file, call, path) : undefined;
  if (node.type === "function_definition") return calleeOf(there, node, false);
  const init = initOf(node);
  return init ? calleeOf(there, init, true) : dataclassOf(there, node);
}

const isNamed = (item: string): boolean => /^\w+\s*=(?!=)/.test(item);
const leading = (items: string[]): string[] => items.map((item) => wordsOf(item)[0]);

function mismatchOf(given: PyNode[], parameters: Parameter[]): Mismatch | undefined {
  const wrong = (what: string, holds: Mismatch["holds"]): Mismatch => ({
    category: "signature-drift",
    severity: "High",
    what,
    holds,
  });
  const has = (wanted: string): boolean => parameters.some(({ kind }) => kind === wanted);
  const named = new Map(
    given.filter(({ type }) => type === "keyword_argument").map((
      node,
    ) => [fieldOf(node, "name")!.text, fieldOf(node, "value")!]),
  );
  const stranger = [...named.keys()].find((key) =>
    !parameters.some(({ name, kind }) => name === key && /either|keyword/.test(kind))
  );
  if (stranger && !has("**")) {
    return wrong(
      `is given ${stranger}=, which it does not take`,
      (a, b) => leading(a.filter(isNamed)).includes(stranger) && (!leading(b).includes(stranger) || b.includes("/")),
    );
  }
  if (given.some(({ type }) => type.endsWith("_splat"))) return undefined;
  const placed = given.filter(({ type }) => type !== "keyword_argument");
  const slots = parameters.filter(({ kind }) => kind === "positional" || kind === "either");
  const unnamed = (items: string[]): number => items.filter((item) => !isNamed(item)).length;
  const writtenSlots = (items: string[]): string[] =>
    [...items, "*"].slice(0, [...items, "*"].findIndex((item) => item[0] === "*")).filter((item) => item !== "/");
  if (placed.length > slots.length && !has("*")) {
    return wrong(
      `is given ${counted(placed.length)} by position, but takes ${slots.length}`,
      (a, b) => unnamed(a) > writtenSlots(b).length,
    );
  }
  for (const parameter of parameters.filter(({ kind }) => kind[0] !== "*")) {
    const { name, type = "", isOptional, kind } = parameter;
    const byPlace = placed[slots.indexOf(parameter)];
    const value = byPlace ?? named.get(name);
    const isPlaced = (a: string[], b: string[]): boolean =>
      leading(writtenSlots(b)).slice(0, unnamed(a)).includes(name);
    const isByName = (a: string[]): boolean => leading(a.filter(isNamed)).includes(name);
    if (byPlace && kind === "either" && named.has(name)) {
      return wrong(`is given ${name} twice`, (a, b) => isPlaced(a, b) && isByName(a));
    }
    if (!value && !isOptional) {
      return wrong(`is called without ${name}`, (a, b) => !isPlaced(a, b) && !isByName(a) && leading(b).includes(name));
    }
    if (value && isRefused(type, value)) {
      return {
        category: "type-mismatch",
        severity: "Medium",
        what: `is given ${value.type === "string" ? "a string" : value.text} for ${name}: ${type}`,
        holds(a, b): boolean {
          const item = a.find((each) => isNamed(each) && wordsOf(each)[0] === name) ??
            a[leading(writtenSlots(b)).indexOf(name)];
          const literal = literalKind(item.replace(/^\w+\s*=\s*/, ""));
          return !!literal && (literal === "string") !== (type === "str");
        },
      };
    }
  }
}

function isWrongOnPurpose(call: PyNode, lines: string[]): boolean {
  const own = lines.slice(call.line - 1, call.line + call.text.split("\n").length - 1).join("\n");
  return /#\s*(?:(?:type|pyright|ty): *ignore|pylint: *disable)/.test(own) ||
    parentsOf(call).some((node) =>
      (node.type === "with_statement" && /raises|suppress/i.test(node.children[0].text)) ||
      (node.type === "call" && /raises/i.test(namesOf(node).join())) ||
      (node.type === "try_statement" && node.children.some(({ text }) => /^except\b.*TypeError/.test(text)))
    );
}

export function pythonCallDrift(repo: Repo, modules: PythonModules): Promise<Candidate[]> {
  return checkFiles(
    repo,
    "calls",
    repo.sources("py").filter((file) => !FOR_TYPE_CHECKER.test(file)),
    async (file, text) => {
      const module = text.includes("(") ? await repo.py(file) : undefined;
      const found: Candidate[] = [];
      let lines: string[] | undefined;
      for (const call of module ? nodesIn(module, ["call"]) : []) {
        const [list, callee] = [fieldOf(call, "arguments")!, await resolveCallee(modules, file, call)];
        const mismatch = callee &&
          mismatchOf(list.type === "argument_list" ? list.children : [list], callee.parameters);
        if (!mismatch || isWrongOnPurpose(call, lines ??= text.split("\n"))) continue;
        // Tests hand over sloppy values where the value does not matter.
        if (mismatch.category === "type-mismatch" && TEST.test(file)) continue;
        const anchor = `${fieldOf(call, "function")!.text} ${mismatch.what}`;
        found.push(drift({
          category: mismatch.category,
          severity: mismatch.severity,
          title: `${anchor} (${callee.file}:${callee.node.line})`,
          anchor,
          cause: `${callee.file}:${callee.node.line} ${mismatch.what}`,
          declared: { file: callee.file, line: callee.node.line },
          actual: { file, line: call.line },
          recheck(): boolean | undefined {
            const [given, taken] = [firstList(list.text, "py"), callee.written()];
            return given && taken && mismatch.holds(given, taken);
          },
        }, "actual"));
      }
      return found;
    },
  );
}
