/** Finds the tests of vitest, jest, mocha, node:test and Deno in a file, with their flaws. */
import { ancestorsOf, chainOf, findAll, isCall, isFunction, lineOf, type t, walk } from "#kit/formats/js_ast.ts";
import type { Repo } from "../languages/repo.ts";
import { MEANT_AS_SMOKE, type Test } from "./flaws.ts";
import { Helpers, isTypeLevel, reportsThroughParameter } from "./js_checks.ts";
import { flawsIn } from "./js_flaws.ts";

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
  return named(/^(?:skip|todo|ignore|fails)$/)
    ? undefined
    : [...given, fn?.type === "ObjectProperty" ? fn.value : fn].find(isFunction);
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

export function jsTests(repo: Repo, file: string, text: string): Test[] {
  const tree = /\b(?:it|test|specify)\s*[.(]/.test(text) ? repo.js(file) : undefined;
  if (!tree) return [];
  const calls: t.CallExpression[] = [];
  walk(tree, (node) => {
    if (!isCall(node) || node.arguments.length === 0) return;
    const name = chainOf(node).join(".");
    if (MUST_FAIL.test(name) && node.arguments.some(isFunction)) return false;
    if (RUNS.test(name) && bodyOf(node)) calls.push(node);
  });
  const [isExcused, waits] = [text.includes("expect-expect"), text.includes("bun:test")];
  let helpers: Helpers | undefined;
  const isOwnExpect = /(?:function|const|let|var) expect\b(?!.*(?:require|chai))/.test(text) &&
    !/\bexpect\(.*\)\.\w/.test(text);
  return calls.filter((call, index) => !(calls[index + 1]?.start! < call.end!)).map((call) => {
    const body = bodyOf(call)!;
    const [start, end] = [call.start!, call.end!];
    const own = text.slice(start, end);
    const [title] = call.arguments;
    const name = title.type === "StringLiteral" ? title.value : text.slice(title.start!, title.end!).split("\n")[0];
    const isTypes = (): boolean =>
      /\.[cm]?tsx?$/.test(file) &&
      (/(?:^|[/._-])(?:types?|tsd?|typings?)[/._-]/.test(file) || isTypeLevel(name, call, own));
    const isSkipped = (): boolean =>
      [call, ...ancestorsOf(call)].some((node) => isCall(node) && SKIPPED.test(chainOf(node).join(".")));
    const hasConstant = /\b(?:expect|assert|ok)\((?:true|1)\b/.test(own);
    const allowsConstants = /\bexpect\.(?:assertions|hasAssertions)\(|\.plan\(/.test(own) ||
      (hasConstant && (isSkipped() || isTypes()));
    const flaws = flawsIn(body, text, { chains: !isOwnExpect, waits, allowsConstants });
    const isSilent = !/\b(?:expect|assert)\w*[.(<]/.test(own.replace(/\/\/.*|\/\*[^]*?\*\//g, "")) &&
      !MEANT_AS_SMOKE.test([name, ...own.match(/\/\/.*/g) ?? []].join("\n")) && !isExcused &&
      !isTypes() &&
      !isSkipped() && !reportsThroughParameter(body) &&
      !(helpers ??= new Helpers(repo, file, tree)).checks(body.body) &&
      !surroundingsCheck(call);
    if (isSilent) {
      flaws.push({
        category: "no-assertion",
        what: "asserts nothing",
        line: lineOf(call),
        start: body.start!,
        end: body.end!,
      });
    }
    return { name, start, end, flaws };
  });
}
