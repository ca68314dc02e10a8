/** Finds Rust's tests in a file, with their flaws. A test fails by a panic, or by returning an error. */
import { parseLezer, type SyntaxNode } from "../languages/lezer.ts";
import { blanked, itemsOf } from "../languages/plain_code.ts";
import { nodesIn } from "../languages/python.ts";
import type { Repo } from "../languages/repo.ts";
import { CHECKING_NAME, type Flaw, type Test, WHAT } from "./flaws.ts";

const IS_TEST = /^[ \t]*#\[(?:\w+::)*(?:test|rstest)\b/gm;
/** A macro other than these may check anything. */
const MAY_FAIL =
  /\.(?:unwrap|expect)\w*\(|\?\s*[;.),]|\b(?!(?:e?print(?:ln)?|vec|format|dbg|json|matches|write(?:ln)?)!)\w+!\s*[([{]/;

function isTautology(macro: SyntaxNode, file: string): boolean {
  const [, kind, list = ""] = /^(?:debug_)?assert(_eq|)!\s*\(([^]*)\)\s*;?$/.exec(macro.text) ?? [];
  const [first = "", second] = itemsOf(list, file);
  if (kind) return first === second && /^[\w."]+$/.test(first);
  return /^(?:true|!false)$|\|\|\s*true$|^[\w.]+\.len\(\) >= 0$/.test(first) ||
    /^(\w+)\.is_(ok|err)\(\) \|\| \1\.is_(?!\2)(?:ok|err)\(\)$|^(\w+)\.is_(some|none)\(\) \|\| \3\.is_(?!\4)(?:some|none)\(\)$/
      .test(first);
}

export async function rustTests(repo: Repo, file: string, text: string): Promise<Test[]> {
  const written = blanked(text, file).match(IS_TEST)?.length ?? 0;
  if (!written) return [];
  const tree = await parseLezer("rust", text);
  const functions = nodesIn(tree, ["FunctionItem"]);
  const nameOf = ({ children }: SyntaxNode): string =>
    children.find(({ type }) => type === "BoundIdentifier")?.text ?? "";
  const mayFail = (fn: SyntaxNode, seen = new Set<SyntaxNode>()): boolean => {
    if (seen.has(fn)) return false;
    seen.add(fn);
    const code = blanked(fn.children.at(-1)!.text, file);
    // What a file under tests/ calls without defining it may be a helper from a module beside it.
    const hasHelpers = /^(?:pub )?mod \w+;|^use (?:crate::)?(?:common|support|utils?|helpers?|super)\b/m.test(text) &&
      /(?:^|\/)tests\//.test(file);
    return hasHelpers || /\b\w*Test\w*::|\.(?:success|failure)\(/.test(code) || MAY_FAIL.test(code) ||
      (code.match(/\w+(?=(?:::<.*>)?\()/g) ?? []).some((name) =>
        CHECKING_NAME.test(name) ||
        functions.some((other) => other.parent === fn.parent!.parent && nameOf(other) === name && mayFail(other, seen))
      );
  };
  const tests = functions.flatMap((fn): Test[] => {
    const item = fn.parent!;
    const attributes = item.type === "AttributeItem" ? item.children.filter(({ type }) => type === "Attribute") : [];
    if (!attributes.some(({ text }) => text.search(IS_TEST) === 0)) return [];
    const isNotRun = attributes.some(({ text }) => /^#\[(?:template|ignore)\b/.test(text));
    const body = fn.children.at(-1)!;
    const flaw = (category: Flaw["category"], what: string, { line, start, end }: SyntaxNode): Flaw => ({
      category,
      what,
      line,
      start,
      end,
    });
    const macros = nodesIn(body, ["MacroInvocation"]);
    const empty = macros.filter((macro) => isTautology(macro, file));
    const loose = macros.filter(({ text, parent, end }) =>
      text.startsWith("matches!") && parent === body &&
      /;$/.test(text + (body.text[end - body.start] === ";" ? ";" : ""))
    );
    const isExpectedToFail = attributes.some(({ text }) => text.includes("should_panic")) ||
      /->/.test(text.slice(fn.start, body.start));
    const isAboutTypes = /\blet \w+: |::<|^\s+(?:fn|struct|impl|const) /m.test(body.text);
    const flaws = [
      ...empty.map((macro) => flaw("tautology", WHAT.tautology, macro)),
      ...loose.map((macro) =>
        flaw("missing-matcher", "has a matches! without its assert!, so it checks nothing", macro)
      ),
      ...attributes.filter(({ text }) => text === "#[ignore]").map((node) => flaw("skipped-test", WHAT.skipped, node)),
      ...isNotRun || isExpectedToFail || isAboutTypes || loose.length || mayFail(fn)
        ? []
        : [{ ...flaw("no-assertion", WHAT.silent, body), line: fn.line }],
    ];
    const isPartlySound = macros.some((macro) => /assert/.test(macro.children[0].text) && !empty.includes(macro));
    return [{ name: nameOf(fn), start: item.start, end: item.end, flaws, isPartlySound }];
  });
  if (written > tests.length) {
    repo.unchecked(file, `${written - tests.length} of its tests are made by a macro, or do not parse`);
  }
  return tests;
}
