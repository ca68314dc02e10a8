/** Python docstrings against signatures, returns and raises. */
import { type Candidate, checkFiles } from "../audit/candidates.ts";
import { fieldOf, namesOf, nodesIn, parentsOf, type PyNode } from "../languages/python.ts";
import type { Repo } from "../languages/repo.ts";
import { descriptionAt, type DocumentedName, entriesOf } from "./docstring.ts";
import { type Drift, drift, plainName, renamed, renaming } from "./drift.ts";
import {
  docstringOf,
  initOf,
  isStub,
  isWrapped,
  nameOf,
  parametersOf,
  SIMPLE_TYPE,
  statementsOf,
} from "../languages/python_signature.ts";
import { TEST } from "./services.ts";
import { firstList, hasWord, withoutCommentsAndStrings, wordsOf } from "./text.ts";
import { isSetLater, otherDefault } from "./defaults.ts";

const DOCUMENTED =
  /^[ \t]*(?:Arg|Param|Keyword Arg|Return|Yield|Raise)\w*:?[ \t]*$|:(?:param|arg|key|return|rtype|yield|raise)/m;
const NOTHING =
  /^\W*(?:\w+ : )?(?:none(?:type)?|no|never|void|raises?|n\/a)\b|\bnothing\b|(?:not|n't|never) return|returns? none\W*$|in.?place/i;
const NESTED_DEF = /^([ \t]+)(?:async )?def .*(?:\n(?:\1[ \t)].*|[ \t]*$))*/gm;
const HARMLESS_CALL = /^(?:isinstance|len|bool|str|repr|print|type)$/;
/** Built-in exceptions of which none is the base of another. */
const LEAF_ERROR = /^(?:Value|Type|Key|Index|Attribute|Runtime|ZeroDivision|FileNotFound|Permission|Timeout)Error$/;
/** Nodes that may raise these without a call. */
const IMPLICIT: [RegExp, string[]][] = [
  [/^(?:Key|Index|Lookup|Type)Error$/, ["subscript", "delete_statement"]],
  [/^(?:ZeroDivision|Overflow|Arithmetic|Type)Error$/, ["binary_operator", "augmented_assignment"]],
  [/^AssertionError$/, ["assert_statement"]],
  [/^AttributeError$/, ["attribute"]],
  [/^ValueError$/, ["pattern_list", "tuple_pattern"]],
];

type Problem = Pick<Drift, "title" | "recheck"> & {
  entry: DocumentedName;
  isOfType?: boolean;
  renamed?: string;
  isOfDefault?: boolean;
};

function differ(documented = "", declared = ""): boolean {
  const both = [documented, declared.replace(/\[.*/s, "").toLowerCase()];
  return both.every((type) => SIMPLE_TYPE.test(type)) && both[0] !== both[1] && !declared.includes("|") &&
    !both.every((type) => type === "int" || type === "float");
}

function parameterProblems(fn: PyNode, entries: DocumentedName[], docstring: string): Problem[] {
  const parameters = parametersOf(fn);
  const isOpen = parameters.some(({ kind }) => kind[0] === "*");
  const written = (): string[] | undefined => firstList(fn.text, "py");
  return entries.filter(({ kind }) => kind === "parameter").flatMap((entry): Problem[] => {
    const { name, type } = entry;
    const actual = parameters.find((parameter) => plainName(parameter.name) === plainName(name));
    if (actual && actual.kind[0] !== "*" && differ(type, actual.type)) {
      const recheck = () => written()?.some((item) => wordsOf(item)[0] === actual.name && wordsOf(item)[1] !== type);
      return [{ entry, title: `documents ${name} as ${type}, but declares ${actual.type}`, isOfType: true, recheck }];
    }
    const stated = actual && otherDefault(descriptionAt(docstring, entry.line), actual.value);
    if (stated) {
      const recheck = (): boolean => !isSetLater(fieldOf(fn, "body")!.text.replace(docstring, ""), name, stated);
      return [{
        entry,
        title: `documents the default of ${name} as ${stated}, but it is ${actual.value}`,
        isOfDefault: true,
        recheck,
      }];
    }
    // ":param other config:" has only lost its underscore.
    const newName = renamed(
      entries.filter(({ kind }) => kind === "parameter").map((each) => each.name).filter((each) =>
        each[0] !== "*" && !/^(?:kw)?args$/.test(each)
      ),
      parameters.filter(({ kind }) => kind[0] !== "*").map((each) => each.name).filter((each) =>
        !/^(?:self|cls)$/.test(each)
      ),
    );
    const mayBePassedOn = isOpen && !(newName && (name.includes(newName) || newName.includes(name)));
    if (actual || mayBePassedOn || parameters.some((each) => each.name === `${type}_${name}`)) return [];
    const isKey = parameters.some((each) =>
      new RegExp(`\\b${each.name}(?:\\[|\\.get\\()["']${name}["']`).test(fn.text)
    );
    if (isKey) return [];
    return [{
      entry,
      title: `documents the parameter ${name}, but takes (${parameters.map(({ name }) => name).join(", ")})`,
      renamed: newName,
      // A factory's docstring may describe the function that it returns.
      recheck: () =>
        written()?.every((item) => !wordsOf(item.split(/[:=]/)[0]).includes(name)) &&
        !new RegExp(`\\n\\s+(?:(?:async )?def \\w+\\([^)]*|.*\\blambda [^:]*)\\b${name}\\b`).test(fn.text),
    }];
  });
}

function resultProblems(fn: PyNode, entries: DocumentedName[]): Problem[] {
  const results = entries.filter(({ kind }) => kind === "returns" || kind === "yields");
  const [body, declared] = [fieldOf(fn, "body")!, fieldOf(fn, "return_type")?.text];
  if (!results.length || /^__(?:init|new)__$/.test(nameOf(fn))) return [];
  const typed = results.find(({ kind }) => kind === "returns");
  if (typed && results.length === 1 && differ(typed.type, declared)) {
    const recheck = () => !new RegExp(`->\\s*${typed.type}\\b`).test(withoutCommentsAndStrings(fn.text, "py"));
    return [{
      entry: typed,
      title: `documents a returned ${typed.type}, but declares ${declared}`,
      isOfType: true,
      recheck,
    }];
  }
  const saysNothing = results.some(({ name }) => NOTHING.test(name));
  const gives = nodesIn(body, ["return_statement", "yield"], true).some((node) =>
    node.type === "yield" || node.children.length
  );
  const neverReturns = /^raise\b|exit\(/.test(statementsOf(fn).at(-1)!.text) || /NoReturn|Never/.test(declared ?? "");
  if (gives || saysNothing || neverReturns || !results.some(({ name }) => name)) return [];
  return [{
    entry: results[0],
    title: `documents what it ${results[0].kind}, but ${results[0].kind} nothing`,
    recheck: () => !/\breturn\b *\S|\byield\b/.test(withoutCommentsAndStrings(body.text, "py").replace(NESTED_DEF, "")),
  }];
}

function raiseProblems(fn: PyNode, entries: DocumentedName[]): Problem[] {
  const documented = entries.filter(({ kind, name }) => kind === "raises" && /^[\w.]+(?:Error|Exception)$/.test(name));
  if (!documented.length) return [];
  const body = fieldOf(fn, "body")!;
  const raises = nodesIn(body, ["raise_statement"]);
  const raised = raises.map((node) => namesOf(node.children[0]).at(-1)!);
  const opaque = ["await", "yield", "with_statement", "for_statement", "import_statement", "import_from_statement"];
  const isOutside = (node: PyNode): boolean => !parentsOf(node).some((parent) => raises.includes(parent));
  const callsOut = nodesIn(body, ["call"]).some((call) =>
    isOutside(call) && !HARMLESS_CALL.test(namesOf(call).join("."))
  );
  // An attribute may be a property, and an item may come from any `__getitem__`.
  const isIndirect = !raised.length && nodesIn(body, ["attribute", "subscript"]).length > 0;
  if (callsOut || isIndirect || nodesIn(body, opaque).length || !raised.every((name) => LEAF_ERROR.test(name))) {
    return [];
  }
  return documented.flatMap((entry) => {
    const name = entry.name.split(".").pop()!;
    const isImplicit = IMPLICIT.some(([form, types]) => form.test(name) && nodesIn(body, types).length);
    if (
      raised.includes(name) || isImplicit ||
      (raised.length && /^(?:OS|IO|Lookup|Arithmetic|Environment)Error$|^BaseException$/.test(name))
    ) return [];
    const actual = raised.length ? `only ${[...new Set(raised)].join(", ")}` : "nothing";
    const recheck = (): boolean => !hasWord(withoutCommentsAndStrings(body.text, "py"), name);
    return [{ entry, title: `documents that it raises ${name}, but raises ${actual}`, recheck }];
  });
}

function problemsOf(definition: PyNode, docstring: string): Problem[] {
  const entries = entriesOf(docstring);
  if (definition.type === "class_definition") {
    const init = initOf(definition);
    // With a base class, the list may well describe inherited settings.
    const isDerived = /\w/.test(fieldOf(definition, "superclasses")?.text.replace("object", "") ?? "");
    return init ? parameterProblems(init, entries, docstring).filter(({ renamed }) => renamed || !isDerived) : [];
  }
  // A decorator may add parameters, but leaves the defaults of the others.
  if (isWrapped(definition)) {
    return parameterProblems(definition, entries, docstring).filter(({ isOfDefault }) => isOfDefault);
  }
  const checks = isStub(definition) ? [parameterProblems] : [parameterProblems, resultProblems, raiseProblems];
  return checks.flatMap((check) => check(definition, entries, docstring));
}

export function docstringDrift(repo: Repo): Promise<Candidate[]> {
  return checkFiles(repo, "docstrings", repo.sources("py"), async (file, text) => {
    const module = DOCUMENTED.test(text) ? await repo.py(file) : undefined;
    return (module ? nodesIn(module, ["function_definition", "class_definition"]) : []).flatMap((definition) => {
      const docstring = docstringOf(definition);
      // A function inside a test is the test's input, and may be wrong on purpose.
      const isSample = TEST.test(file) && parentsOf(definition).some(({ type }) => type === "function_definition");
      if (!docstring || isSample) return [];
      const written = docstring.text.replace(/^\w*["']+|["']{3}$/g, "");
      const name = [...parentsOf(definition).filter(({ type }) => type === "class_definition").reverse(), definition]
        .map(nameOf).join(".");
      return problemsOf(definition, written).map(({ entry, title, isOfType, isOfDefault, renamed, recheck }) =>
        drift({
          category: isOfType ? "type-mismatch" : "docstring-drift",
          severity: isOfDefault ? "Medium" : "Low",
          cause: isOfDefault || renamed ? undefined : `${file} ${name}`,
          fix: renamed ? renaming(text, docstring.line + entry.line, entry.name, renamed) : undefined,
          title: `${name} ${title}`,
          anchor: `${name} ${entry.kind} ${entry.name}`,
          declared: { file, line: docstring.line + entry.line },
          actual: { file, line: definition.line },
          recheck,
        }, "declared")
      );
    });
  });
}
