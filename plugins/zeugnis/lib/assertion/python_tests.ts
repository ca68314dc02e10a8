/** Finds the tests of pytest and unittest in a file, with their flaws. Where a test may check through something else, it does. */
import { decoratorsOf, fieldOf, namesOf, nodesIn, parentsOf, type PyNode } from "../languages/python.ts";
import type { Repo } from "../languages/repo.ts";
import { CHECKING_NAME, MEANT_AS_SMOKE, QUOTED_CHECK, type Test } from "./flaws.ts";
import { pythonFlaws } from "./python_flaws.ts";

const RAISING =
  /^(?:raises|warns|deprecated_call|raise_for_status|skip|skipTest|xfail|simplefilter|filterwarnings|fnmatch_lines|match|wait_for\w*|exit)$|^(?:re|no)_\w*match_line/;
const TEST_SUPPORT = /^\.|test|helper|support|util|common|shared|base/i;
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
      else if (
        !/^(?:pytest|unittest)\b/.test(from) && TEST_SUPPORT.test(node.text.replace(/^(?:from|import)\s+/, ""))
      ) names.forEach((name) => this.borrowed.add(name));
    }
  }

  checks(definition: PyNode): boolean {
    if (this.visited.has(definition)) return this.visited.get(definition)!;
    this.visited.set(definition, false);
    const parameters = nodesIn(fieldOf(definition, "parameters") ?? definition.children[0], ["identifier"]).map((
      { text },
    ) => text);
    const through = (name: string): boolean => this.defined.get(name)?.some((each) => this.checks(each)) ?? false;
    const found = parameters.some(through) ||
      nodesIn(fieldOf(definition, "body")!, ["assert_statement", "raise_statement", "yield", "call", "identifier"])
        .some((node) => {
          if (node.type === "identifier") {
            return node.field !== "attribute" &&
              (through(node.text) || this.borrowed.has(node.text) ||
                /^(?:AssertionError|TYPE_CHECKING|reveal_type)$/.test(node.text));
          }
          if (node.type !== "call") return true;
          const names = namesOf(node);
          const isInherited = (/^(?:self|cls)$/.test(names[0]) && names.length === 2 && !this.defined.has(names[1])) ||
            names[0] === "super";
          return names.some((name, index) =>
            (index > 0 || names.length === 1) && CHECKING_NAME.test(name) && !/^test_(?:client|request|cli)/.test(name)
          ) || RAISING.test(names.at(-1)!) ||
            isInherited || through(names.at(-1)!) || (names.length === 1 && parameters.includes(names[0])) ||
            /\bcheck=True\b/.test(node.text);
        });
    this.visited.set(definition, found);
    return found;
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

export async function pythonTests(repo: Repo, file: string, text: string): Promise<Test[]> {
  const module = /\bdef test/.test(text) ? await repo.py(file) : undefined;
  if (!module) return [];
  const helpers = new Helpers(module);
  // A script that calls its tests itself may go by what they return.
  const isScript = !/\b(?:pytest|unittest)\b/.test(text) && /^if __name__/m.test(text);
  return nodesIn(module, ["function_definition"]).flatMap((test): Test[] => {
    const name = fieldOf(test, "name")!.text;
    const owners = parentsOf(test).filter(({ type }) => /^(?:class|function)_definition$/.test(type));
    const decorators = [test, ...owners].flatMap(decoratorsOf).map(({ text }) => text.slice(1));
    const isCollected = owners.every((owner) =>
      owner.type === "class_definition" && /Test/.test(owner.text.split("\n")[0])
    );
    if (!/^test/.test(name) || !isCollected || decorators.some((each) => NOT_RUN.test(each.split("(")[0]))) return [];
    const body = fieldOf(test, "body")!;
    const flaws = pythonFlaws(test, name);
    const isOverride = !!fieldOf(owners[0], "superclasses") &&
      !/\(\w*\.?TestCase\)/.test(owners[0].text.split("\n")[0]) && nodesIn(body, ["call"]).length === 0;
    const notes = [name, ...test.text.match(/#.*|"""[^]*?"""/g) ?? []].join("\n");
    const isSample = new RegExp(`[=(,]\\s*${name}\\b(?!\\()`).test(text);
    const isSilent = !isSample && !flaws.length && !QUOTED_CHECK.test(test.text) && !isScript && !isOverride &&
      !MEANT_AS_SMOKE.test(notes) &&
      !/typing|type_?check|mypy|pyright|bench/.test(file) &&
      decorators.every((each) => ONLY_ARRANGES.test(each)) && !helpers.checks(test) && !helpers.checksAround;
    if (isSilent) {
      flaws.push({
        category: "no-assertion",
        what: "asserts nothing",
        line: test.line,
        start: body.start,
        end: body.end,
      });
    }
    return [{
      name: [...owners.map((owner) => fieldOf(owner, "name")!.text), name].join("."),
      start: test.start,
      end: test.end,
      flaws,
    }];
  });
}
