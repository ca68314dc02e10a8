/** Finds the tests of vitest, jest, mocha, node:test and Deno in a file, with their flaws. */
import { ancestorsOf, chainOf, findAll, isCall, isFunction, isMember, lineOf, type t } from "#kit/formats/js_ast.ts";
import { once } from "#kit/util/lazy.ts";
import { bindingsOf, soleFunction } from "../contract/js_bindings.ts";
import { JsModules } from "../contract/js_modules.ts";
import { contains, enclosing, nodesOf } from "../languages/js_scopes.ts";
import type { Repo } from "../languages/repo.ts";
import { type Flaw, SAYS_CHECK, type Test, WHAT } from "./flaws.ts";
import { Helpers, isAboutTypes, isTypeLevel, reportsThroughParameter } from "./js_checks.ts";
import { assertionsIn, flawsIn } from "./js_flaws.ts";
import { type Surroundings, weaknessesIn } from "./js_weak.ts";

const GROUP = /^(?:[fx]?describe|suite|context|test\.describe)(?:\.\w+)*$/;
const RUNS =
  /^(?:it|test|specify|fit|xit|xtest|Deno\.test)(?:\.(?:only|skip|ignore|each|for|concurrent|sequential|serial|runIf|skipIf))*$/;
const MUST_FAIL = /\.(?:todo|fails|failing|fixme)\b/;
/** A skipped test may be a placeholder, but a broken assertion in it stays broken. */
const SKIPPED = /^x(?:it|test|describe)\b|\.(?:skip|ignore)\b/;

function bodyOf({ arguments: given }: t.CallExpression): t.Function | undefined {
  const options = given.flatMap((each) => each.type === "ObjectExpression" ? each.properties : []);
  const named = (pattern: RegExp): t.Node | undefined =>
    options.find((each) => each.type !== "SpreadElement" && pattern.test(chainOf(each.key)[0]));
  const fn = named(/^fn$/);
  // AVA's macro comes second, and a function after it is its argument.
  const isMacro = given[1]?.type === "Identifier" && !/opt|config|tag|detail|setting|timeout/i.test(given[1].name);
  return isMacro || named(/^(?:skip|todo|ignore|fails)$/)
    ? undefined
    : [...given, fn?.type === "ObjectProperty" ? fn.value : fn].find(isFunction);
}

/** Whatever its helpers may check, a test that ends by taking a result was to look at it. */
function endsInUnreadResult({ body }: t.Function, text: string): boolean {
  const last = body.type === "BlockStatement" ? body.body.at(-1) : undefined;
  const id = last?.type === "VariableDeclaration" ? last.declarations[0].id : undefined;
  return id?.type === "Identifier" && /^[a-z]\w*$/.test(id.name) && !SAYS_CHECK.test(text);
}

const setsUpChecks = (statement: t.Node): boolean =>
  statement.type === "ExpressionStatement" &&
  !/^(?:x?describe|suite|context|x?it|x?test|Deno|\?)$/.test(chainOf(statement.expression)[0]) &&
  findAll(statement, (node) => isCall(node) && /^(?:expect|assert)/.test(chainOf(node)[0]))
    .some((node) => ancestorsOf(node).find(isFunction)?.start! > statement.start!);

const checkingBlocks = new WeakMap<t.Node, boolean>();

/** Whether set-up code around the test asserts, as a handler that the test calls or an `afterEach` may. */
function surroundingsCheck(test: t.Node): boolean {
  return ancestorsOf(test).some((block) => {
    if (block.type !== "Program" && block.type !== "BlockStatement") return false;
    if (!checkingBlocks.has(block)) checkingBlocks.set(block, block.body.some(setsUpChecks));
    return checkingBlocks.get(block);
  });
}

function titleOf({ arguments: [title] }: t.CallExpression, text: string): string {
  return title.type === "StringLiteral" ? title.value : text.slice(title.start!, title.end!).split("\n")[0];
}

/** `only` and `skip`, on a test or on a group. */
function markedFlaws(call: t.CallExpression): Flaw[] {
  const name = chainOf(call).join(".");
  const at = { line: lineOf(call), start: call.start!, end: call.callee.end! };
  if (/\.only\b|^f(?:it|describe)\b/.test(name)) {
    const { callee } = call;
    const fix = isMember(callee) && name.endsWith(".only")
      ? [{ start: callee.object.end!, end: callee.end!, text: "" }]
      : undefined;
    return [{ ...at, category: "focused-test", what: "is marked only, so the tests beside it do not run", fix }];
  }
  const body = (call.arguments as t.Node[]).find(isFunction)?.body;
  const isPlaceholder = body?.type === "BlockStatement" && !body.body.length;
  // Playwright takes a condition and a reason in the place of a test.
  const isDecided = call.arguments.at(-1)!.type === "StringLiteral" || enclosing(
    call,
    (node) => /^(?:If|Conditional)/.test(node.type) || (isCall(node) && SKIPPED.test(chainOf(node).join("."))),
  );
  return SKIPPED.test(name) && !isPlaceholder && !isDecided
    ? [{ ...at, category: "skipped-test", what: WHAT.skipped }]
    : [];
}

function testsIn(repo: Repo, file: string, around: Surroundings): Test[] {
  const { tree, text } = around;
  const all = nodesOf(tree, "CallExpression").filter((node) =>
    node.arguments.some((each) => isFunction(each) || each.type === "ObjectExpression")
  )
    .map((node) => ({ node, name: chainOf(node).join(".") }));
  const mustFail = all.filter(({ node, name }) => MUST_FAIL.test(name) && node.arguments.some(isFunction));
  const live = all.filter(({ node }) => !mustFail.some((each) => contains(each.node, node)));
  const calls = live.filter(({ node, name }) => RUNS.test(name) && bodyOf(node)).map(({ node }) => node);
  const [isExcused, waits] = [text.includes("expect-expect"), text.includes("bun:test")];
  const helpers = once(() => new Helpers(repo, file, tree));
  const isOwnExpect = /(?:function|const|let|var) expect\b(?!.*(?:require|chai))/.test(text) &&
    !/\bexpect\(.*\)\.\w/.test(text);
  const isLeaf = (call: t.Node, index: number): boolean => !(calls[index + 1]?.start! < call.end!);
  const groups = [
    ...live.filter(({ name }) => GROUP.test(name)).map(({ node }) => node),
    ...calls.filter((call, at) => !isLeaf(call, at)),
  ]
    .map((call): Test => ({
      name: titleOf(call, text),
      start: call.start!,
      end: call.end!,
      flaws: markedFlaws(call),
      isGroup: true,
    }));
  const isTyped = /\.[cm]?tsx?$/.test(file);
  return [
    ...groups,
    ...calls.filter(isLeaf).map((call): Test => {
      const body = bodyOf(call)!;
      const [start, end] = [call.start!, call.end!];
      const own = text.slice(start, end);
      const isTypes = once(() =>
        isTyped && (/(?:^|[/._-])(?:tsd|typings?|test-d|type-?tests?)[/._-]/.test(file) || isTypeLevel(call, own))
      );
      const saysTypes = (): boolean =>
        isTypes() || (isTyped && (/(?:^|[/._-])types?(?:[._-]|\/(?!__tests__))/.test(file) || isAboutTypes(call)));
      const isSkipped = once(() =>
        [call, ...ancestorsOf(call)].some((node) => isCall(node) && SKIPPED.test(chainOf(node).join(".")))
      );
      const hasConstant = /\b(?:expect|assert|ok)\((?:true|1)\b/.test(own);
      const allowsConstants = /\bexpect\.(?:assertions|hasAssertions)\(|\.plan\(/.test(own) ||
        (hasConstant && (isSkipped() || isTypes()));
      const assertions = assertionsIn(body);
      const flaws = flawsIn(body, assertions, text, { chains: !isOwnExpect, waits, allowsConstants });
      if (!flaws.length) {
        const isForCompiler = ({ category, what }: Flaw): boolean =>
          /^(?:own-value|always-exists)$/.test(category) && !/boolean$/.test(what) &&
          (isTypes() || (saysTypes() && /\b(?:const|let) \w+: /.test(own)) ||
            /\b(?:const|let) \w+: [A-Z]\w*(?:\[\])? = [[{]/.test(own));
        flaws.push(
          ...weaknessesIn(body, assertions, around, (node, without) => helpers().checks(node, without))
            .filter((flaw) => !isSkipped() && !isForCompiler(flaw)),
        );
      }
      const isHelped = (): boolean => !endsInUnreadResult(body, own) && helpers().checks(body.body);
      const isSilent = !/\b(?:expect|assert)\w*[.(<]/.test(own.replace(/\/\/.*|\/\*[^]*?\*\//g, "")) && !isExcused &&
        !reportsThroughParameter(body) && !saysTypes() && !isSkipped() && !isHelped() &&
        !surroundingsCheck(call);
      if (isSilent) {
        flaws.push({
          category: "no-assertion",
          what: WHAT.silent,
          line: lineOf(call),
          start: body.start!,
          end: body.end!,
        });
      }
      const idle = assertions.filter(({ node }) =>
        flaws.some((flaw) => flaw.start === node.start || /^(?:own|mocked|conditional|swallowed)/.test(flaw.category))
      );
      const isPartlySound = flaws.length > 0 && helpers().checks(body.body, idle.map(({ node }) => node));
      return { name: titleOf(call, text), start, end, flaws: [...flaws, ...markedFlaws(call)], isPartlySound };
    }),
  ];
}

export function jsTestReader(repo: Repo): (file: string, text: string) => Test[] {
  const modules = new JsModules(repo);
  const bindings = repo.memo((file) => {
    const tree = repo.js(file);
    return tree && bindingsOf(tree);
  });
  return (file, text) => {
    const tree = /\b(?:[fx]?it|x?test|specify)\s*[.(]/.test(text) ? repo.js(file) : undefined;
    const functionOf: Surroundings["functionOf"] = ({ callee }) => {
      const [head, member, more] = isCall(isMember(callee) ? callee.object : callee) ? [] : chainOf(callee);
      const origin = head && !more && !/\.(?:mock|spyOn)\(/.test(text) ? modules.origin(file, head, member) : undefined;
      const there = origin && bindings(origin.file);
      return there && soleFunction(there, origin.name);
    };
    return tree ? testsIn(repo, file, { tree, text, functionOf }) : [];
  };
}
