/** Python tests whose assertions could fail, but not because of the code under test. */
import { decoratorsOf, fieldOf, namesOf, nodesIn, parentsOf, type PyNode } from "../languages/python.ts";
import { flagsAmong, type Flaw, SAYS_CHECK, WHAT } from "./flaws.ts";
import { argumentsOf, around, type Assertion, assertionsIn, inner } from "./python_flaws.ts";

const PURE_BUILT_IN =
  /^(?:len|sum|min|max|sorted|str|int|float|bool|list|dict|set|tuple|abs|round|isinstance|any|all|range|enumerate|zip)$/;
const GIVES_BOOLEAN =
  /^(?:exists|isfile|isdir|is_file|is_dir|isinstance|hasattr|callable|startswith|endswith|bool|any|all)$/;
const GIVES_VALUE = /^(?:len|sum|str|int|float|list|dict|set|sorted)$/;
const VALUES = /^(?:binary_operator|dictionary|list|tuple|set|string|integer|float|\w+_comprehension)$/;

export interface Surroundings {
  /** The project's function behind a call. */
  functionOf(call: PyNode): Promise<PyNode | undefined>;
  /** Whether a piece of code can fail a test, apart from the nodes in `without`. */
  checks(node: PyNode, without?: PyNode[]): boolean;
}

const flawAt = ({ line, start, end }: PyNode, category: Flaw["category"], what: string): Flaw => ({
  category,
  what,
  line,
  start,
  end,
});
const namesIn = (root: PyNode): PyNode[] =>
  nodesIn(root, ["identifier"]).filter(({ field }) => field !== "attribute" && field !== "name");
const subjectsOf = ({ node }: Assertion): PyNode[] =>
  node.type === "call" ? argumentsOf(node) : node.children.slice(0, 1);

/** The value of a variable that the test assigns once. */
function soleValue(test: PyNode, name: string): PyNode | undefined {
  const [only, other] = nodesIn(test, ["assignment", "augmented_assignment"]).filter((each) =>
    fieldOf(each, "left")!.text === name
  );
  return only?.type === "assignment" && !other ? fieldOf(only, "right") : undefined;
}

const valueOf = (test: PyNode, node: PyNode): PyNode =>
  node.type === "identifier" && soleValue(test, node.text) || node;

/** The member or key that a value is, or the function that gives it. */
function nameOf(written: PyNode): string {
  const node = inner(written);
  const name = namesOf(node).at(-1)!;
  const key = node.type === "subscript" ? node.children[1] : name === "get" ? argumentsOf(node)[0] : undefined;
  return key ? key.type === "string" ? key.text.slice(1, -1) : "?" : name;
}

const flags = new WeakMap<PyNode, (name: string) => boolean>();

function isFlag(value: PyNode): boolean {
  const module = parentsOf(value).at(-1)!;
  if (!flags.has(module)) {
    const uses = nodesIn(module, ["function_definition"]).flatMap((test) =>
      assertionsIn(test).flatMap(({ sides }): [string, boolean][] =>
        sides ? [[nameOf(valueOf(test, sides[0])), /^(?:true|false)$/.test(sides[1].type)]] : []
      )
    );
    flags.set(module, flagsAmong(uses));
  }
  return flags.get(module)!(nameOf(value));
}

async function kindOf(written: PyNode, surroundings?: Surroundings): Promise<string | undefined> {
  const node = inner(written);
  if (/^(?:comparison_operator|not_operator|true|false)$/.test(node.type)) return "boolean";
  if (node.type !== "call") return VALUES.test(node.type) ? "value" : undefined;
  const [fn, names] = [await surroundings?.functionOf(node), namesOf(node)];
  if (!fn) {
    return GIVES_BOOLEAN.test(names.at(-1)!) && !/mock|redis|client|db/i.test(names[0])
      ? "boolean"
      : GIVES_VALUE.test(names.join())
      ? "value"
      : undefined;
  }
  if (fn.text.startsWith("async") && written === node) return "coroutine";
  if (fieldOf(fn, "return_type")?.text === "bool") return "boolean";
  const body = fieldOf(fn, "body")!;
  const kinds = await Promise.all(
    nodesIn(body, ["return_statement"], true).map(({ children: [value] }) => value && kindOf(value)),
  );
  return body.children.at(-1)!.type === "return_statement" && new Set(kinds).size === 1 ? kinds[0] : undefined;
}

function askedToExist({ node, condition }: Assertion): PyNode | undefined {
  if (namesOf(node).at(-1) === "assertIsNotNone") return argumentsOf(node)[0];
  return condition?.type === "comparison_operator" && /\sis not None$/.test(condition.text)
    ? condition.children[0]
    : undefined;
}

/** Whether a value is made of the test's own literals, which no other code has had in its hands. */
function isOwn(root: PyNode, test: PyNode, assertions: Assertion[], seen = new Set<string>()): boolean {
  const bound = nodesIn(root, ["for_in_clause", "lambda_parameters"]).flatMap((each) =>
    namesIn(fieldOf(each, "left") ?? each)
  ).map(({ text }) => text);
  return namesIn(root).every(({ text: name }) => {
    if (seen.has(name) || bound.includes(name)) return true;
    const value = soleValue(test, name);
    if (!value) return PURE_BUILT_IN.test(name) && !new RegExp(`\\b${name}\\b`).test(fieldOf(test, "parameters")!.text);
    seen.add(name);
    const staysHere = (use: PyNode): boolean => {
      const holder = parentsOf(use).find(({ type }) => type === "assignment");
      return holder
        ? fieldOf(holder, "left")!.type === "identifier" &&
          isOwn(holder, test, assertions, seen)
        : assertions.some(({ node }) => parentsOf(use).includes(node));
    };
    return isOwn(value, test, assertions, seen) && namesIn(test).filter(({ text }) => text === name).every(staysHere);
  });
}

/** What the test replaces with a mock of its own making, as `module.name`. */
function patchedIn(test: PyNode): string[] {
  return [test, ...decoratorsOf(test)].flatMap((each) => nodesIn(each, ["call"])).flatMap((call) => {
    const given = argumentsOf(call);
    if (
      !/(?:^|\.)(?:patch|patch\.object|monkeypatch\.setattr)$/.test(namesOf(call).join(".")) || !given.length ||
      /wraps/.test(call.text)
    ) return [];
    const isDotted = given[0].type === "string";
    const replacement = given.slice(isDotted ? 1 : 2).map(({ text }) => text).join();
    if (!/^$|return_value|^lambda|Mock\(/.test(replacement)) return [];
    return [given.slice(0, isDotted ? 1 : 2).map(({ text }) => text.replace(/["']/g, "")).join(".")];
  });
}

function isMocked(side: PyNode, test: PyNode, patched: string[]): boolean {
  const call = inner(valueOf(test, side));
  const name = call.type === "call" ? fieldOf(call, "function")!.text : "";
  const isWithin = !/\bwith\b.*patch/.test(test.text) ||
    around(call).some(({ type, children }) => type === "with_statement" && /patch/.test(children[0].text));
  return name.includes(".") && isWithin && patched.some((each) => `.${each}`.endsWith(`.${name}`));
}

/** The `if` on the test's own results, or the handler, without which the assertion is not reached. */
function guardOf({ node }: Assertion, test: PyNode, { checks }: Surroundings): PyNode | undefined {
  const path = around(node);
  // A row of a table, or a path that the test puts together, is input.
  const isResult = (value: PyNode | undefined): boolean => !!value && !/^(?:[A-Z_]+[[.]|os\.|Path\()/.test(value.text);
  if (path.at(-1)?.parent !== test || path.some(({ type }) => /^(?:for|while)_statement$/.test(type))) return undefined;
  return path.findLast((each, index) => {
    if (each.type === "except_clause") {
      // An error that the test raises itself always comes.
      const isCertain = /\/ 0\b|^\s*(?:raise\b|(?:json\.loads|int|float)\(["'])/m.test(
        test.text.slice(0, each.start - test.start),
      );
      return !isCertain && !each.parent!.children.some((part) => part.type !== "except_clause" && checks(part));
    }
    if (each.type !== "if_statement" || path[index - 1].field !== "consequence") return false;
    return !each.children.some((part) => part.field === "alternative" && checks(part)) &&
      namesIn(fieldOf(each, "condition")!).some(({ text }) => isResult(soleValue(test, text)));
  });
}

/** `pytest.raises(Exception)` takes a typing error in the test for the refusal that it is about. */
export function broadExceptions(test: PyNode): Flaw[] {
  return nodesIn(test, ["call"]).filter((call) => {
    const alias = call.parent!.type === "as_pattern" ? call.parent!.children[1].text : undefined;
    const isLookedAt = alias && test.text.split(new RegExp(`\\b${alias}\\b`)).length > 2;
    return /^(?:raises|assertRaises)$/.test(namesOf(call).at(-1)!) &&
      /^(?:Base)?Exception$/.test(argumentsOf(call)[0]?.text) &&
      !/\b(?:match|check)\s*=/.test(call.text) && !isLookedAt;
  }).map((call) => flawAt(call, "broad-exception", "expects any Exception, so a mistake in the test passes too"));
}

export async function pythonWeaknesses(
  test: PyNode,
  assertions: Assertion[],
  surroundings: Surroundings,
): Promise<Flaw[]> {
  const [first] = assertions;
  if (!first) return [];
  const areAll = (besides: PyNode[] = []): boolean =>
    !surroundings.checks(fieldOf(test, "body")!, [...assertions.map(({ node }) => node), ...besides]);
  const isTrap = ({ node, condition }: Assertion): boolean =>
    condition?.type === "false" || namesOf(node).at(-1) === "fail";
  if (assertions.some(isTrap)) return [];
  const guard = guardOf(first, test, surroundings);
  // What a helper or a fixture gives is material for the test, and no check.
  const setUp = (): PyNode[] => [
    ...nodesIn(test, ["assignment"], true).filter(({ text }) => !SAYS_CHECK.test(text)),
    ...namesIn(test).filter(({ text }) => namesIn(fieldOf(test, "parameters")!).some((each) => each.text === text)),
  ];
  if (guard && assertions.every((each) => guardOf(each, test, surroundings)) && areAll(setUp())) {
    return [
      flawAt(
        first.node,
        "conditional-assertion",
        guard.type === "if_statement" ? WHAT.conditional : WHAT.onlyInHandler,
      ),
    ];
  }
  const isOnItself = (each: Assertion): boolean =>
    /^(?:assert |self\.assert[A-Z])/.test(each.node.text) &&
    subjectsOf(each).every((subject) => isOwn(subject, test, assertions));
  // A literal with a type of the project's is there for the type checker.
  const isTyped = /^\s+\w+: [A-Z]\w* = /m.test(test.text);
  if (assertions.every(isOnItself) && !isTyped && areAll()) return [flawAt(first.node, "own-value", WHAT.ownValue)];
  const patched = /patch/.test(test.parent!.type === "decorated_definition" ? test.parent!.text : test.text)
    ? patchedIn(test)
    : [];
  const isOnMock = ({ sides, condition }: Assertion): boolean =>
    [...sides ?? [], ...condition ? [condition] : []].some((side) => isMocked(side, test, patched));
  if (patched.length && assertions.every(isOnMock)) return [flawAt(first.node, "mocked-subject", WHAT.mocked)];
  const kinds: (string | undefined)[] = [];
  for (const subject of assertions.map(askedToExist)) {
    const value = subject && valueOf(test, subject);
    kinds.push(value && (await kindOf(value, surroundings) ?? (isFlag(value) ? "flag" : undefined)));
  }
  const isAllThereIs = kinds.every(Boolean) && areAll();
  const isFollowedUp = ({ type, text, end }: PyNode): boolean =>
    type !== "call" && nodesIn(test, [type]).some((each) => each.start > end && each.text === text);
  // A list of the members that an object must have does no harm beside a real assertion.
  const isInList = (one: PyNode): boolean =>
    /^(?:attribute|subscript)$/.test(one.type) &&
    assertions.map(askedToExist).some((other) => other !== one && other?.children[0]?.text === one.children[0].text);
  return assertions.flatMap((each, at) =>
    kinds[at] &&
      (isAllThereIs || (kinds[at] !== "value" && ![isFollowedUp, isInList].some((is) => is(askedToExist(each)!))))
      ? [flawAt(each.node, "always-exists", `${WHAT.exists}${kinds[at] === "value" ? "" : `: it is a ${kinds[at]}`}`)]
      : []
  );
}
