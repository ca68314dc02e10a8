/** JavaScript tests whose assertions could fail, but not because of the code under test. */
import {
  ancestorsOf,
  bare,
  chainOf,
  findAll,
  isCall,
  isFunction,
  isMember,
  lineOf,
  parentOf,
  type t,
} from "#kit/formats/js_ast.ts";
import {
  awaited,
  contains,
  declarationOf,
  enclosing,
  identifiersIn,
  nodesOf,
  soleValue,
  valueOf,
} from "../languages/js_scopes.ts";
import { flagsAmong, type Flaw, SAYS_BOOLEAN, SAYS_CHECK, WHAT } from "./flaws.ts";
import { type Assertion, assertionsIn, EQUALS } from "./js_flaws.ts";

const PURE_GLOBAL =
  /^(?:undefined|NaN|Infinity|JSON|Math|Object|Array|String|Number|Boolean|Set|Map|parseInt|parseFloat)$/;
const GIVES_BOOLEAN =
  /^(?:existsSync|includes|has|some|every|startsWith|endsWith|test|isArray|Boolean|isFile|isDirectory)$/;
const GIVES_VALUE = /^(?:filter|map|keys|values|entries|querySelectorAll|queryAllBy\w+|stringify|String|Number)$/;
/** These give null for what is absent, and null is defined. */
const GIVES_NULL = /^(?:queryBy\w+|querySelector|getElementById|getAttribute|getItem|match|exec)$/;

const ASKS_LITTLE = /^(?:toBe(?:Defined|Truthy|Falsy)|not\.toBe(?:Undefined|Null)|ok|)$/;

export interface Surroundings {
  tree: t.File;
  text: string;
  /** The project's function behind a call. */
  functionOf(call: t.CallExpression): t.Function | undefined;
}

type Kind = "boolean" | "promise" | "value" | "null" | "flag";

/** What an expression gives, if that is never undefined. */
function kindOf(written: t.Node, around: Surroundings, isOwn = true): Kind | undefined {
  const named = isOwn ? valueOf(around.tree, written) : bare(written);
  const node = awaited(named);
  const declarator = node.type === "Identifier" && isOwn ? parentOf(declarationOf(node.name, node) ?? node) : undefined;
  if (declarator?.type === "VariableDeclarator" && declarator.init?.type === "BooleanLiteral") return "boolean";
  if (node.type === "BinaryExpression") return /^(?:[=!<>]|in)/.test(node.operator) ? "boolean" : "value";
  if (node.type === "UnaryExpression") {
    return node.operator === "!" ? "boolean" : node.operator === "void" ? undefined : "value";
  }
  if (node.type === "BooleanLiteral") return "boolean";
  if (/^(?:(?:Object|Array)Expression|(?:Template|String|Numeric)Literal)$/.test(node.type)) return "value";
  if (!isOwn || node.type !== "CallExpression") return undefined;
  const fn = around.functionOf(node);
  if (!fn) {
    const name = chainOf(node).at(-1)!;
    if (SAYS_BOOLEAN.test(name)) return "boolean";
    const isBuiltIn = isMember(node.callee) || /Sync|^[A-Z]|By[A-Z]/.test(name);
    if (/\bheaders\.get$/.test(chainOf(node).join("."))) return "null";
    return !isBuiltIn || named !== node
      ? undefined
      : GIVES_BOOLEAN.test(name)
      ? "boolean"
      : GIVES_NULL.test(name)
      ? "null"
      : GIVES_VALUE.test(name)
      ? "value"
      : undefined;
  }
  if (fn.async && named === node) return "promise";
  if (fn.body.type !== "BlockStatement") return kindOf(fn.body, around, false);
  if ((fn.returnType as t.TSTypeAnnotation)?.typeAnnotation?.type === "TSBooleanKeyword") return "boolean";
  const kinds = findAll(fn.body, ({ type }) => type === "ReturnStatement", true)
    .map((each) => (each as t.ReturnStatement).argument).map((value) => value && kindOf(value, around, false));
  if (SAYS_BOOLEAN.test(chainOf(node).at(-1)!)) return "boolean";
  return fn.body.body.at(-1)?.type === "ReturnStatement" && new Set(kinds).size === 1
    ? kinds[0] ?? undefined
    : undefined;
}

const matcherOf = ({ chain }: Assertion): string =>
  chain.filter((name) => !/^(?:expect|assert|to|be|resolves)$/.test(name)).join(".");

/** The member that a value is, or the function that gives it. */
function nameOf(written: t.Node, tree: t.File): string {
  const node = awaited(valueOf(tree, written));
  const key = isCall(node) && chainOf(node).at(-1) === "get" ? node.arguments[0] : undefined;
  return key ? (key as t.StringLiteral).value ?? "?" : chainOf(node).at(-1)!;
}

const flags = new WeakMap<t.File, (name: string) => boolean>();

function isFlag(actual: t.Node, { tree }: Surroundings): boolean {
  if (!flags.has(tree)) {
    const uses = assertionsIn(tree).filter((each) => each.actual && !ASKS_LITTLE.test(matcherOf(each)));
    flags.set(
      tree,
      flagsAmong(uses.map((each) => [
        nameOf(each.actual!, tree),
        each.expected?.type === "BooleanLiteral" || /^(?:true|false|toBe(?:True|False))$/.test(matcherOf(each)),
      ])),
    );
  }
  return flags.get(tree)!(nameOf(actual, tree));
}

function alwaysExists(assertion: Assertion, around: Surroundings): Kind | undefined {
  const [{ actual }, matcher] = [assertion, matcherOf(assertion)];
  const isDefined = /^(?:toBeDefined|not\.toBeUndefined|not\.undefined|isDefined)$/.test(matcher);
  const isPresent = /^(?:not\.toBeNull|not\.null|exists?|isNotNull)$/.test(matcher);
  const kind = actual && (isDefined || isPresent || /^(?:toBeTruthy|ok|)$/.test(matcher))
    ? kindOf(actual, around) ?? ((isDefined || isPresent) && isFlag(actual, around) ? "flag" : undefined)
    : undefined;
  if (kind === "promise" && assertion.chain.includes("resolves")) return undefined;
  return isDefined || (isPresent && kind !== "null") || kind === "promise" ? kind : undefined;
}

function referencesIn(root: t.Node): t.Identifier[] {
  return findAll(root, (node) => {
    const holder = parentOf(node) as unknown as Record<string, unknown>;
    const isName = !holder.computed && (holder.property === node || (holder.key === node && holder.value !== node));
    return node.type === "Identifier" && !isName &&
      !enclosing(node, ({ type }) => /^TSType(?:Annotation|Reference)$/.test(type));
  }) as t.Identifier[];
}

/** Whether a value is made of the test's own literals, which no other code has had in its hands. */
function ownValues(test: t.Function, assertions: Assertion[], { tree }: Surroundings): (node: t.Node) => boolean {
  const known = new Map<t.Node, boolean>();
  const isOwn = (root: t.Node): boolean =>
    !findAll(root, ({ type }) => /^(?:ThisExpression|Import|MetaProperty|JSX|Class|Await)/.test(type)).length &&
    referencesIn(root).every((name) => {
      const declared = declarationOf(name.name, name);
      return declared ? contains(root, declared) || isOwnName(declared) : PURE_GLOBAL.test(name.name);
    });
  const staysHere = (use: t.Identifier): boolean => {
    const statement = enclosing(use, ({ type }) => /Statement$|^VariableDeclarator$/.test(type))!;
    const inAssertion = assertions.find(({ node }) => contains(node, use));
    if (inAssertion) {
      return [inAssertion.actual, inAssertion.expected].every((side) => !side || !contains(side, use) || isOwn(side));
    }
    return statement.type === "VariableDeclarator" && isOwn(statement) && identifiersIn(statement.id).every(isOwnName);
  };
  const isOwnName = (declared: t.Identifier): boolean => {
    if (!known.has(declared)) {
      const value = contains(test.body, declared) ? soleValue(tree, declared) : undefined;
      known.set(declared, !!value);
      const uses = (): t.Identifier[] =>
        referencesIn(test.body).filter((each) => each !== declared && each.name === declared.name);
      known.set(declared, !!value && isOwn(value) && uses().every(staysHere));
    }
    return known.get(declared)!;
  };
  return (node) => (known.clear(), isOwn(node));
}

/** Whether it calls an import of a module that the file has replaced whole. */
function isMocked(actual: t.Node, { tree, text }: Surroundings): boolean {
  let call = awaited(valueOf(tree, actual));
  while (isMember(call)) call = awaited(valueOf(tree, call.object));
  const declared = isCall(call) && /^[\w$]+(?:\.[\w$]+)?$/.test(text.slice(call.callee.start!, call.callee.end!)) &&
    declarationOf(chainOf(call)[0], call);
  const source = declared && (ancestorsOf(declared)[1] as t.ImportDeclaration).source?.value;
  return !!source &&
    nodesOf(tree, "CallExpression").some((each) =>
      (each.arguments[0] as t.StringLiteral)?.value === source && /^(?:vi|jest)\.mock$/.test(chainOf(each).join(".")) &&
      !/[aA]ctual|[oO]riginal|spy:|\.\.\./.test(text.slice(each.start!, each.end!))
    );
}

/** The `if` on the test's own results, or the handler, without which the assertion is not reached. */
function guardOf({ node }: Assertion, test: t.Function, checks: (node: t.Node) => boolean): t.Node | undefined {
  const path = [node, ...ancestorsOf(node)];
  const inside = path.slice(0, path.indexOf(test));
  if (inside.some(({ type }) => /^(?:For|While)/.test(type))) return undefined;
  return inside.findLast((each, index) => {
    if (each.type === "CatchClause") return !checks((inside[index + 1] as t.TryStatement).block);
    if (isCall(each)) {
      return chainOf(each).at(-1) === "catch" && each.arguments[0] === inside[index - 1] && !checks(each.callee);
    }
    if (
      each.type !== "IfStatement" || each.consequent !== inside[index - 1] || (each.alternate && checks(each.alternate))
    ) return false;
    const isAboutResult = referencesIn(each.test).some((name) =>
      contains(test.body, declarationOf(name.name, name) ?? test)
    );
    return isAboutResult && !inside.slice(0, index).some(isFunction) && !inside.slice(index).some(isFunction) &&
      parentOf(each)!.type !== "IfStatement";
  });
}

/** `checks` says whether a piece of code can fail a test. */
export function weaknessesIn(
  test: t.Function,
  assertions: Assertion[],
  around: Surroundings,
  checks: (node: t.Node, without?: t.Node[]) => boolean,
): Flaw[] {
  const flaw = ({ node }: Assertion, category: Flaw["category"], what: string): Flaw => (
    { category, what, line: lineOf(node), start: node.start!, end: node.end! }
  );
  const areAll = (): boolean => !checks(test.body, assertions.map(({ node }) => node));
  const [first] = assertions;
  if (!first) return [];
  const guard = guardOf(first, test, checks);
  // What a helper gives back is material for the test, and no check.
  const setUp = (): t.Node[] =>
    findAll(test.body, ({ type }) => type === "VariableDeclaration", true).filter((node) =>
      !SAYS_CHECK.test(around.text.slice(node.start!, node.end!))
    );
  if (
    guard && assertions.every((each) => guardOf(each, test, checks)) &&
    !checks(test.body, [...assertions.map((each) => guardOf(each, test, checks)!), ...setUp()])
  ) {
    const isTrap = (each: Assertion): boolean =>
      each.actual?.type === "BooleanLiteral" || /^(?:fail|unreachable)$/.test(each.chain.at(-1)!);
    if (!assertions.some(isTrap)) {
      return [
        flaw(first, "conditional-assertion", guard.type === "IfStatement" ? WHAT.conditional : WHAT.onlyInHandler),
      ];
    }
  }
  const isOwn = ownValues(test, assertions, around);
  const isOnItself = ({ chain, actual, expected }: Assertion): boolean =>
    /^(?:expect|assert(?:Equals?|True)?)$/.test(chain[0]) && !!actual && isOwn(actual) &&
    (!expected || isOwn(expected));
  const isLiteral = ({ actual }: Assertion): boolean => actual!.type.endsWith("Literal");
  if (assertions.every(isOnItself) && !assertions.some(isLiteral) && areAll()) {
    return [flaw(first, "own-value", WHAT.ownValue)];
  }
  const mocked = /\.mock\(/.test(around.text)
    ? assertions.filter(({ actual, chain }) => actual && EQUALS.test(chain.at(-1)!) && isMocked(actual, around))
    : [];
  const kinds = assertions.map((each) => alwaysExists(each, around));
  // Beside a real assertion, asking first whether there is a value does no harm.
  const isAllThereIs = kinds.every(Boolean) && areAll();
  const source = (node: t.Node | undefined): string => node ? around.text.slice(node.start!, node.end!) : "";
  const ownerOf = ({ actual }: Assertion): string => source(isMember(actual) ? actual.object : undefined);
  // Nor does a list of the members that an object must have.
  const isInList = (one: Assertion): boolean =>
    assertions.some((other) =>
      other !== one && ownerOf(one) && ownerOf(other) === ownerOf(one) &&
      (matcherOf(other) === matcherOf(one) || other.chain.includes("toBeInstanceOf"))
    );
  const idle = assertions.filter((each, at) =>
    kinds[at] && (isAllThereIs || (kinds[at] !== "value" && !isInList(each)))
  );
  const isFollowedUp = ({ node, actual }: Assertion): boolean =>
    !isCall(actual) && around.text.slice(node.end!, test.end!).includes(source(actual));
  return [
    ...mocked.length === assertions.length ? [flaw(first, "mocked-subject", WHAT.mocked)] : [],
    ...idle.filter((each) => isAllThereIs || !isFollowedUp(each)).map((each) => {
      const kind = kinds[assertions.indexOf(each)];
      return flaw(
        each,
        "always-exists",
        `${WHAT.exists}${kind === "value" ? "" : `: ${kind === "null" ? "null is defined" : `it is a ${kind}`}`}`,
      );
    }),
  ];
}
