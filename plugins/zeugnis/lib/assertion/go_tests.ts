/** Finds Go's tests in a file, with their flaws. A test can fail only through its `t`, or by a panic. */
import { parseLezer, type SyntaxNode } from "../languages/lezer.ts";
import { blanked } from "../languages/plain_code.ts";
import { nodesIn, parentsOf } from "../languages/python.ts";
import type { Repo } from "../languages/repo.ts";
import { CHECKING_NAME, type Flaw, type Test, WHAT } from "./flaws.ts";

const CANNOT_FAIL = /^(?:Log|Logf|Parallel|Helper|Run|Setenv|TempDir|Cleanup|Name|Context|Chdir|Deadline)$/;
const EQUALS = /^(?:assert|require)\.(?:Equal|EqualValues|Exactly|Same)$/;
const BUILT_IN = /^(?:assert|require|true|false|nil|len|append|make|string|bool|byte|u?int\d*|float\d+)$/;
const isPlain = ({ type }: SyntaxNode): boolean => /^(?:VariableName|Number|String)$/.test(type);

function isTautology(node: SyntaxNode): boolean {
  if (node.type === "IfStatement") {
    const { text, children: [left, operator, right] } = node.children[0];
    const comparesItself = operator?.text === "!=" && isPlain(left) && left.text === right.text;
    return /\.(?:Error|Fatal|Fail)/.test(node.text) &&
      (text === "false" || comparesItself || /^len\([\w.]+\) < 0$/.test(text));
  }
  const [{ text: name }, { children: [, first, second] }] = [node.children[0], node.children.at(-1)!];
  if (/^(?:assert|require)\.(?:True|False)$/.test(name)) return first?.text === name.split(".")[1].toLowerCase();
  return EQUALS.test(name) && !!second && isPlain(first) && first.text === second.text;
}

/** Whether it names nothing but its own variables, so that no code of the project runs. */
function usesOnlyItsOwn(body: SyntaxNode, t: string): boolean {
  const own = [t, ...nodesIn(body, ["DefName"]).map(({ text }) => text)];
  return nodesIn(body, ["VariableName", "TypeName", "QualifiedType"]).every(({ text }) =>
    own.includes(text) || BUILT_IN.test(text)
  );
}

function flawsOf(test: SyntaxNode, t: string, code: string): [Flaw[], isPartlySound: boolean] {
  const body = test.children.at(-1)!;
  const flaw = (category: Flaw["category"], what: string, { line, start, end }: SyntaxNode): Flaw => ({
    category,
    what,
    line,
    start,
    end,
  });
  const empty = nodesIn(body, ["CallExpr", "IfStatement"]).filter(isTautology);
  const checks = nodesIn(body, ["VariableName"]).filter((node) => {
    const method = node.parent!.type === "SelectorExpr" ? node.parent!.children[1]?.text : "";
    const isOwnT = node.text === t || new RegExp(`\\b${node.text} \\*testing\\.T\\b`).test(body.text);
    return isOwnT ? !CANNOT_FAIL.test(method) : false;
  }).filter((node) => !parentsOf(node).some((each) => empty.includes(each)));
  const skip = body.children.find(({ text }) => new RegExp(`^${t}\\.Skip(?:Now)?\\((?:"")?\\)$`).test(text));
  const mayPanic =
    /\bpanic\(|\blog\.(?:Fatal|Panic)|\bos\.Exit\(|\bgo |<-|\bvar _ |\bvar \w+ [\w.]+ = &|\.\(\*?[\w.]+\)|\bMust|\b(?:Expect|Benchmark)\(/
      .test(code) ||
    (code.match(/\w+(?=\()/g) ?? []).slice(1).some((name) => CHECKING_NAME.test(name[0].toLowerCase() + name.slice(1)));
  // A subtest may be a function from elsewhere, and the compiler checks a test that only names things.
  const isCheckedElsewhere = /\.Run\(.*, [\w.]+\)/.test(code) ||
    (/\b_ = \w+\.\w+$/m.test(code) && !/\(/.test(code.slice(code.indexOf("{"))));
  const isOnItself = checks.length > 0 && !empty.length && !/\.Skip/.test(code) && usesOnlyItsOwn(body, t);
  const flaws = [
    ...isOnItself ? [flaw("own-value", WHAT.ownValue, checks[0])] : [],
    ...empty.map((node) => flaw("tautology", WHAT.tautology, node.type === "IfStatement" ? node.children[0] : node)),
    ...skip ? [flaw("skipped-test", WHAT.skipped, skip)] : [],
    ...checks.length || empty.length || mayPanic || isCheckedElsewhere
      ? []
      : [{ ...flaw("no-assertion", WHAT.silent, body), line: test.line }],
  ];
  return [flaws, checks.length > 0 && !isOnItself];
}

export async function goTests(repo: Repo, file: string, text: string): Promise<Test[]> {
  const tests = nodesIn(await parseLezer("go", text), ["FunctionDecl"]).flatMap((node): Test[] => {
    const [, name, t] = /^func (Test(?![a-z])\w*)\((\w+) \*testing\.T\)/.exec(node.text) ?? [];
    if (!name) return [];
    const [flaws, isPartlySound] = flawsOf(node, t, blanked(node.text, file));
    const isWhole = node.children.at(-1)!.type === "Block" && node.text.endsWith("\n}") === node.text.includes("\n");
    if (!isWhole) return [];
    // With a blank for its t, its author says that it only has to run.
    return [{ name, start: node.start, end: node.end, flaws: t === "_" ? [] : flaws, isPartlySound }];
  });
  const unread = (blanked(text, file).match(/^func Test(?![a-z])\w*\(\w+ \*testing\.T\)/gm)?.length ?? 0) -
    tests.length;
  if (unread > 0) repo.unchecked(file, `${unread} of its tests do not parse`);
  return tests;
}
