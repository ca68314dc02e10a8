/** JavaScript and TypeScript calls against the function that they reach. */
import {
  ancestorsOf,
  chainOf,
  findAll,
  isCall,
  isFunction,
  isMember,
  lineOf,
  parentOf,
  type t,
} from "#kit/formats/js_ast.ts";
import { type Candidate, checkFiles } from "../audit/candidates.ts";
import type { Repo } from "../languages/repo.ts";
import { counted, type Drift, drift } from "./drift.ts";
import { bindingsOf, soleFunction } from "./js_bindings.ts";
import { JsModules, type Origin } from "./js_modules.ts";
import { isStub, keysOf, kindOfLiteral, type Parameter, parametersOf, takesAnything } from "./js_signature.ts";
import { firstList, hasWord, listAt, literalKind, wordsOf } from "./text.ts";

const CALL = /(?<![\w$.#]|function )([A-Za-z_$][\w$]*)(?:\.([\w$]+))?\(/g;
const METHOD = /^[ \t]+(?:(?:public|private|protected|async)\s+)*([\w$]+)\((?=[^()]{0,500}\)\s*[:{])/gm;
const INSTANCE = /\bconst ([\w$]+) = new ([\w$]+)[(<]/g;
const TYPED = /\.[cm]?tsx?$/;

interface Mismatch extends Pick<Drift, "category" | "severity"> {
  what: string;
  /** The same, from the written arguments and parameters. */
  holds(given: string[], taken: string[]): boolean;
}

const isNeeded = (item: string): boolean =>
  !/^\.\.\.|^[\w$ ]+\?|=(?!>)/.test(item.replace(/\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}/g, "{}"));

const scopeOf = (binding: t.Node): t.Node | undefined =>
  ancestorsOf(binding).find(({ type }) => /^(?:BlockStatement|Program)$/.test(type));

/** The look that saves parsing: most files hold no call that could be wrong. */
function looksOdd(given: string[], taken: string[]): boolean {
  const isOpen = taken.at(-1)?.startsWith("...");
  return (given.length > taken.length && !isOpen) || taken.slice(given.length).some(isNeeded) ||
    given.some((item, index) => {
      const [parameter, kind] = [taken[index] ?? "", literalKind(item)];
      if (kind) return /:\s*(?:string|number|boolean)\s*(?:=|$)/.test(parameter) && !hasWord(parameter, kind);
      return item[0] === "{" && parameter[0] === "{" &&
        !!listAt(item, 0)?.some((entry) => !hasWord(parameter, wordsOf(entry)[0] ?? ""));
    });
}

/** Plain JavaScript lets a caller leave arguments out, unless the function goes on to take one apart. */
function breaksWithout(fn: t.Function, { name, pattern }: Parameter): boolean {
  if (!name) return /^(?:Object|Array)Pattern$/.test(pattern.type);
  const [first] = findAll(fn.body, (node) => node.type === "Identifier" && node.name === name);
  const holder = first && parentOf(first);
  if (holder?.type !== "MemberExpression" || holder.object !== first) return false;
  const above = ancestorsOf(first);
  const isBranch = ({ type }: t.Node): boolean =>
    /^(?:If|Switch|Try|Logical|Conditional|For|While)|Function/.test(type);
  return !above.slice(0, above.indexOf(fn)).some(isBranch) &&
    !findAll(fn.body, (node) => node.type === "ReturnStatement" && node.end! < first.start!, true).length;
}

/** As in `(event) => this.update(event)`: handing on what a callback gets, needed or not, is an idiom. */
function isHandedOn(surplus: t.Node[], fn: t.Function): boolean {
  const caller = ancestorsOf(surplus[0]).find(isFunction);
  const received = caller && (caller.type === "ArrowFunctionExpression" || !fn.params.length)
    ? parametersOf(caller)
    : [];
  return surplus.every((node) => node.type === "Identifier" && received.some(({ name }) => name === node.name));
}

function mismatchOf({ arguments: given }: t.CallExpression, fn: t.Function, isTyped: boolean): Mismatch | undefined {
  const parameters = parametersOf(fn);
  if (given.some(({ type }) => type === "SpreadElement") || takesAnything(fn) || isStub(fn)) return undefined;
  if (given.length > parameters.length && !parameters.at(-1)?.isRest) {
    if (!isTyped && isHandedOn(given.slice(parameters.length), fn)) return undefined;
    const what = `is given ${counted(given.length)}, but takes ${parameters.length}`;
    return { category: "signature-drift", severity: "Medium", what, holds: (a, b) => a.length > b.length };
  }
  for (const [index, parameter] of parameters.entries()) {
    const { name = `argument ${index + 1}`, pattern, primitive, isOptional } = parameter;
    const type = (pattern as t.Identifier).typeAnnotation as t.TSTypeAnnotation | undefined;
    // A file without annotations is probably never type-checked.
    const isRequired = isTyped && !!type && !findAll(type, (node) => node.type === "TSVoidKeyword").length;
    if (!given[index] && !isOptional && (isRequired || breaksWithout(fn, parameter))) {
      const holds = (a: string[], b: string[]): boolean => b.slice(a.length).some(isNeeded);
      return { category: "signature-drift", severity: "High", what: `is called without ${name}`, holds };
    }
    const kind = kindOfLiteral(given[index]);
    if (kind && primitive && kind !== primitive) {
      const holds = (a: string[], b: string[]): boolean => literalKind(a[index]) === kind && !hasWord(b[index], kind);
      return {
        category: "type-mismatch",
        severity: "Medium",
        what: `is given a ${kind} for ${name}: ${primitive}`,
        holds,
      };
    }
    // A declared type may allow keys that this function has no use for.
    const known = type ? undefined : keysOf(pattern);
    const stranger = known?.length && keysOf(given[index])?.find((key) => !known.includes(key));
    if (stranger) {
      const what = `is given the option ${stranger}, but reads only ${known.join(", ")}`;
      return { category: "signature-drift", severity: "Medium", what, holds: (_, b) => !hasWord(b[index], stranger) };
    }
  }
}

function isWrongOnPurpose(call: t.Node, lines: string[]): boolean {
  const above = lines.slice(Math.max(lineOf(call) - 2, 0), call.loc!.end.line).join("\n");
  return /@ts-(?:expect-error|ignore)|\$FlowFixMe/.test(above) ||
    ancestorsOf(call).some((node) =>
      (isCall(node) && chainOf(node).some((name) => /throw|reject/i.test(name))) ||
      (node.type === "TryStatement" &&
        findAll(node, (each) => isCall(each) && /^(?:assert|expect|t)$/.test(chainOf(each)[0])).length)
    );
}

export function jsCallDrift(repo: Repo): Promise<Candidate[]> {
  const modules = new JsModules(repo);
  const bindings = repo.memo((file) => {
    const tree = repo.js(file);
    return tree && bindingsOf(tree);
  });
  const methods = repo.memo((file) =>
    new Map([...modules.read(file).code.matchAll(METHOD)].map((match) => [match[1], match.index + match[0].length - 1]))
  );
  const withoutThis = (items?: string[]): string[] | undefined => items?.filter((item) => !/^this\s*:/.test(item));

  /** `classNames` are those of the receiver's class, here and where it is defined. */
  function reached(
    file: string,
    call: t.CallExpression,
    origin: Origin,
    classNames?: string[],
  ): t.Function | undefined {
    const [there, head] = [bindings(origin.file), chainOf(call.callee)[0]];
    const fn = there && soleFunction(there, origin.name);
    if (!fn) return undefined;
    const above = ancestorsOf(call);
    if (head === "this") {
      const owner = above.find(({ type }) => /^(?:Function|ObjectMethod|Class(?:Method|Property))/.test(type));
      const isSibling = owner && parentOf(owner) === parentOf(fn) && !(owner as t.ClassMethod).static;
      return isSibling ? fn : undefined;
    }
    const { names } = bindings(file)!;
    if (classNames) {
      const [made, rival] = names.get(head)?.filter((node) => above.includes(scopeOf(node)!)) ?? [];
      const { init } = (made ?? {}) as t.VariableDeclarator;
      const isInstance = !rival && init?.type === "NewExpression" && chainOf(init.callee).join() === classNames[0];
      const isOwn = (ancestorsOf(fn)[1] as t.ClassDeclaration).id?.name === classNames[1] &&
        !(fn as t.ClassMethod).static;
      const isPatched = file !== origin.file && names.has(origin.name);
      return isInstance && isOwn && !isPatched && names.get(classNames[0])?.length === 1 ? fn : undefined;
    }
    const [binding, other] = names.get(head) ?? [];
    const scope = binding && scopeOf(binding);
    return scope && !other && above.includes(scope) ? fn : undefined;
  }

  return checkFiles(repo, "calls", repo.sources("js").filter((file) => !/\.d\.[cm]?ts$/.test(file)), (file, text) => {
    const { code } = modules.read(file);
    const instances = new Map([...code.matchAll(INSTANCE)].map(([, name, type]) => [name, type]));
    const found: Candidate[] = [];
    let lines: string[] | undefined;
    for (const { 0: all, 1: head, 2: member, index } of code.matchAll(CALL)) {
      const type = member && instances.has(head) ? modules.origin(file, instances.get(head)!) : undefined;
      const isMethod = head === "this" || !!type;
      const origin = isMethod ? { file: type?.file ?? file, name: `.${member}` } : modules.origin(file, head, member);
      const there = origin && modules.read(origin.file);
      const start = isMethod ? methods(origin!.file).get(member) : there?.definitions.get(origin!.name);
      const open = index + all.length - 1;
      if (!origin || start === undefined || (origin.file === file && start === open)) continue;
      const taken = start < 0 ? ["_"] : withoutThis(listAt(there!.code, start, true));
      const given = listAt(code, open);
      if (!taken || !given || !looksOdd(given, taken)) continue;
      if (/@ts-(?:expect-error|ignore).*\n.*$/.test(text.slice(Math.max(index - 200, 0), index))) continue;
      const call = bindings(file)?.calls.get(open);
      const fn = call && reached(file, call, origin, type && [instances.get(head)!, type.name]);
      const mismatch = fn && mismatchOf(call, fn, TYPED.test(origin.file) && TYPED.test(file));
      if (!mismatch || isWrongOnPurpose(call, lines ??= text.split("\n"))) continue;
      const name = isMember(call.callee) ? `${head}.${member}` : head;
      found.push(drift({
        category: mismatch.category,
        severity: mismatch.severity,
        title: `${name} ${mismatch.what} (${origin.file}:${lineOf(fn)})`,
        anchor: `${name} ${mismatch.what}`,
        cause: `${origin.file} ${origin.name} ${mismatch.what}`,
        declared: { file: origin.file, line: lineOf(fn) },
        actual: { file, line: lineOf(call) },
        recheck(): boolean | undefined {
          const source = repo.text(origin.file)!.slice(fn.start!, fn.end!);
          const written = /^(?:async\s+)?[\w$]+\s*=>/.test(source) ? ["_"] : withoutThis(firstList(source, "js", true));
          const passed = firstList(repo.text(file)!.slice(open, call.end!), "js");
          return written && passed && mismatch.holds(passed, written);
        },
      }, "actual"));
    }
    return found;
  });
}
