/** Finds the tests of pytest and unittest in a file, with their flaws. Where a test may check through something else, it does. */
import { decoratorsOf, fieldOf, namesOf, nodesIn, parentsOf, type PyNode } from "../languages/python.ts";
import type { Repo } from "../languages/repo.ts";
import { PythonModules } from "../contract/python_modules.ts";
import type { Collection } from "./collection.ts";
import { CHECKING_NAME, type Flaw, QUOTED_CHECK, SAYS_CHECK, type Test, WHAT } from "./flaws.ts";
import { assertionsIn, pythonFlaws } from "./python_flaws.ts";
import { broadExceptions, pythonWeaknesses, type Surroundings } from "./python_weak.ts";

const RAISING =
  /^(?:raises|warns|deprecated_call|raise_for_status|skip|skipTest|xfail|simplefilter|filterwarnings|fnmatch_lines|match|wait_for\w*|exit)$|^(?:re|no)_\w*match_line/;
const TEST_SUPPORT = /^\.|test|^(?:t|helper|support|util|common|shared|base)s?\b/i;
const NOT_RUN = /\b(?:fixture|skip|xfail|expectedFailure|abstractmethod)\b/;
/** Any other decorator may do the checking. */
const ONLY_ARRANGES =
  /^(?:pytest\.mark\.(?:parametrize|asyncio|anyio|skipif|slow|django_db|unit|integration)|(?:\w+\.)*(?:patch|skipIf|skipUnless|require\w*)\b)/;

class Helpers {
  private readonly defined = new Map<string, PyNode[]>();
  private readonly borrowed = new Set<string>();
  private readonly visited = new Map<PyNode, boolean>();

  constructor(module: PyNode) {
    for (
      const node of nodesIn(module, [
        "function_definition",
        "class_definition",
        "import_from_statement",
        "import_statement",
      ])
    ) {
      const names = node.children.filter(({ field }) => field === "name").map((each) =>
        (fieldOf(each, "alias") ?? each).text.split(".")[0]
      );
      const from = fieldOf(node, "module_name")?.text ?? node.children[0].text;
      if (node.type.endsWith("definition")) this.defined.set(names[0], [...this.defined.get(names[0]) ?? [], node]);
      else if (!/^(?:pytest|unittest)\b/.test(from)) {
        for (const name of names) if (TEST_SUPPORT.test(from) || /test/i.test(name)) this.borrowed.add(name);
      }
    }
  }

  checks(definition: PyNode): boolean {
    if (!this.visited.has(definition)) {
      this.visited.set(definition, false);
      this.visited.set(definition, this.checksIn(definition, fieldOf(definition, "body")!));
    }
    return this.visited.get(definition)!;
  }

  /** Whether a part of a definition can fail, apart from the nodes in `without`. */
  checksIn(definition: PyNode, part: PyNode, without: PyNode[] = []): boolean {
    const parameters = nodesIn(fieldOf(definition, "parameters") ?? definition.children[0], ["identifier"]).map((
      { text },
    ) => text);
    const through = (name: string): boolean => this.defined.get(name)?.some((each) => this.checks(each)) ?? false;
    return (part.parent === definition && !without.length && parameters.some(through)) ||
      nodesIn(part, ["assert_statement", "raise_statement", "yield", "call", "identifier"])
        .filter(({ start, end }) => !without.some((each) => each.start <= start && end <= each.end))
        .some((node) => {
          if (node.type === "identifier") {
            return node.field !== "attribute" &&
              (through(node.text) || this.borrowed.has(node.text) ||
                /^(?:AssertionError|TYPE_CHECKING|reveal_type)$/.test(node.text));
          }
          // A test may yield its checks, but a fixture's yield checks nothing.
          if (node.type !== "call") return node.type !== "yield" || nameOf(definition).startsWith("test");
          const names = namesOf(node);
          const isInherited = (/^(?:self|cls)$/.test(names[0]) && names.length === 2 && !this.defined.has(names[1])) ||
            names[0] === "super";
          // A check is called for its effect. One whose answer is kept and never read is the subject.
          const kept = (node.parent!.type === "await" ? node.parent! : node).parent!;
          const isSubject = kept.type === "assignment" && !/^_*(?:assert|expect)/.test(names.at(-1)!) &&
            nodesIn(definition, ["identifier"]).filter(({ text }) => text === kept.children[0].text).length === 1;
          return names.some((name, index) =>
            !isSubject && (index > 0 || names.length === 1) && CHECKING_NAME.test(name) &&
            !/^test_(?:client|request|cli)/.test(name)
          ) || RAISING.test(names.at(-1)!) ||
            isInherited || through(names.at(-1)!) || (names.length === 1 && parameters.includes(names[0])) ||
            /\bcheck=True\b/.test(node.text);
        });
  }

  /** A fixture or a tear-down may hold the checks. */
  get checksAround(): boolean {
    return [...this.defined].some(([name, nodes]) =>
      nodes.some((node) =>
        (/^tear_?down/i.test(name) || decoratorsOf(node).some(({ text }) => text.includes("autouse"))) &&
        /\bassert/.test(node.text)
      )
    );
  }
}

const nameOf = (definition: PyNode): string => fieldOf(definition, "name")!.text;
const statementOf = (definition: PyNode): PyNode =>
  definition.parent!.type === "decorated_definition" ? definition.parent! : definition;

function lastStatementOf(block: PyNode): PyNode {
  const last = block.children.at(-1)!;
  return last.type === "with_statement" ? lastStatementOf(fieldOf(last, "body")!) : last;
}

/** A second definition of its name, and a skip without a reason. */
function markedFlaws(definition: PyNode): Flaw[] {
  const statement = statementOf(definition);
  const twin = statement.parent!.children.map((each) => fieldOf(each, "definition") ?? each)
    .find((each) => each.type === definition.type && nameOf(each) === nameOf(definition))!;
  const skips = [
    ...decoratorsOf(definition).filter(({ text }) =>
      /^@(?:pytest\.mark\.|unittest\.)?skip(?:\(\s*(?:(?:reason=)?["']{2})?\s*\))?$/.test(text)
    ),
    ...fieldOf(definition, "body")!.children.filter(({ text }) =>
      /^(?:pytest\.skip|self\.skipTest)\((?:["']{2})?\)$/.test(text)
    ),
  ];
  const at = ({ line, start, end }: PyNode): Pick<Flaw, "line" | "start" | "end"> => ({ line, start, end });
  const what = `is defined twice, so the one at line ${twin.line} never runs`;
  return [
    ...twin === definition ? [] : [{ ...at(definition), category: "shadowed-test" as const, what }],
    ...skips.map((node): Flaw => ({ ...at(node), category: "skipped-test", what: WHAT.skipped })),
  ];
}

export function pythonTestReader(repo: Repo, { pytest }: Collection): (file: string, text: string) => Promise<Test[]> {
  const modules = new PythonModules(repo);
  return async (file, text) => {
    const [ownClasses, ownFunctions] = [pytest(file, "classes"), pytest(file, "functions")];
    const module = ownFunctions || /\bdef test/.test(text) ? await repo.py(file) : undefined;
    // A module named tests.py may be part of the product.
    if (!module || (/(?:^|\/)tests\.py$/.test(file) && !/\bassert|TestCase|pytest/.test(text))) return [];
    const helpers = new Helpers(module);
    // A script that calls its tests itself may go by what they return.
    const isScript = !/\b(?:pytest|unittest)\b/.test(text) && /^if __name__/m.test(text);
    // A base class lends its tests to whatever inherits from it.
    const isCollected = (owner: PyNode): boolean =>
      owner.type === "class_definition" && (/Test/.test(owner.text.split("\n")[0]) || !!ownClasses?.(nameOf(owner)));
    const functionOf: Surroundings["functionOf"] = async (call) => {
      const names = fieldOf(call, "function")!.text.split(".");
      const isPatched = [`${names.at(-1)}"`, `${names.at(-1)}'`].some((each) => text.includes(each));
      const { node } = !isPatched && await modules.resolve(file, names) || {};
      return node?.type === "function_definition" && !decoratorsOf(node).length ? node : undefined;
    };
    const tests: Test[] = [];
    for (const test of nodesIn(module, ["function_definition", "class_definition"])) {
      const name = nameOf(test);
      const owners = parentsOf(test).filter(({ type }) => /^(?:class|function)_definition$/.test(type)).reverse();
      const isGroup = test.type === "class_definition";
      const isTest = isGroup
        ? isCollected(test) && /\bdef test/.test(test.text)
        : /^test/.test(name) || ownFunctions?.(name);
      const decorators = [test, ...owners].flatMap(decoratorsOf).map(({ text }) => text.slice(1));
      if (!isTest || !owners.every(isCollected) || decorators.some((each) => /\bfixture\b/.test(each.split("(")[0]))) {
        continue;
      }
      const { start, end } = statementOf(test);
      const entry: Test = {
        name: [...owners, test].map(nameOf).join("."),
        start,
        end,
        flaws: markedFlaws(test),
        isGroup,
      };
      tests.push(entry);
      if (isGroup || decorators.some((each) => NOT_RUN.test(each.split("(")[0]))) continue;
      const [body, assertions] = [fieldOf(test, "body")!, assertionsIn(test)];
      const checks: Surroundings["checks"] = (part, without) => helpers.checksIn(test, part, without);
      const flaws = pythonFlaws(test, assertions, name);
      if (!flaws.length) flaws.push(...await pythonWeaknesses(test, assertions, { functionOf, checks }));
      const isOverride = (): boolean =>
        !!fieldOf(owners.at(-1), "superclasses") && !/\(\w*\.?TestCase\)/.test(owners.at(-1)!.text.split("\n")[0]) &&
        !nodesIn(body, ["call"]).length;
      // Whatever its helpers may check, a test that ends by taking a result was to look at it.
      const isHelped = (): boolean =>
        (!/^[a-z]\w* = /.test(lastStatementOf(body).text) || SAYS_CHECK.test(body.text) ||
          /\braise\b|\bassert\b/.test(body.text)) && helpers.checks(test);
      const isSilent = !assertions.length && !flaws.length && !isScript && !isHelped() &&
        !QUOTED_CHECK.test(test.text) && !isOverride() &&
        !/typing|type_?check|mypy|pyright/.test(file) && decorators.every((each) => ONLY_ARRANGES.test(each)) &&
        !new RegExp(`[=(,]\\s*${name}\\b(?!\\()`).test(text) && !helpers.checksAround;
      if (isSilent) {
        flaws.push({ category: "no-assertion", what: WHAT.silent, line: test.line, start: body.start, end: body.end });
      }
      const idle = assertions.filter(({ node }) =>
        flaws.some((flaw) => flaw.start === node.start || /^(?:own|mocked|conditional|swallowed)/.test(flaw.category))
      );
      entry.isPartlySound = flaws.length > 0 && checks(body, [test.children[0], ...idle.map(({ node }) => node)]);
      if (/(?:^|[/_])bench/.test(file)) continue;
      entry.flaws.push(...flaws, ...text.includes("Exception") ? broadExceptions(test) : []);
    }
    return tests;
  };
}
