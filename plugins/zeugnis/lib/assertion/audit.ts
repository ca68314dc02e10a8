/** Tests that would pass whatever the code did. */
import { type Audit, checkFiles } from "../audit/candidates.ts";
import { isProduct, languageOf, readerOf, type Readers } from "../languages/language.ts";
import { blanked } from "../languages/plain_code.ts";
import type { Repo } from "../languages/repo.ts";
import { collectionOf } from "./collection.ts";
import { candidatesOf, type Test, withHabits } from "./flaws.ts";
import { goTests } from "./go_tests.ts";
import { jsTestReader } from "./js_tests.ts";
import { pythonTestReader } from "./python_tests.ts";
import { rustTests } from "./rust_tests.ts";
import { specialCases } from "./special_cases.ts";
import { escapeRegExp } from "#kit/util/text.ts";

type TestReader = (file: string, text: string) => Test[] | Promise<Test[]>;

/** Each definition of that name, without comments and strings: up to the next line that is indented no deeper. */
function definitionsOf(repo: Repo, from: string, name: string): string[] {
  const head = `^([ \\t]*)(?:(?:export|class|pub|async|def|function|func|fn|static|\\(.*?\\)) )*${
    escapeRegExp(name)
  }(?:<.*>)?\\(.*[:{,(]$`;
  const definition = new RegExp(`${head}(?:\\n(?:\\1[ \\t)].*|$))*`, "gm");
  return repo.search((file) => languageOf(file) === languageOf(from), new RegExp(head, "m")).flatMap((file) =>
    blanked(repo.text(file)!, file).match(definition) ?? []
  );
}

export const audit: Audit = {
  domain: "assertion_audit",
  summary: "Finds tests that assert nothing, assertions that cannot fail, and source that special-cases its tests.",
  languages: ["js", "py", "go", "rust"],
  examines: ["tests"],
  async find(repo: Repo) {
    const collection = collectionOf(repo);
    const readers: Readers<TestReader> = {
      js: jsTestReader(repo),
      py: pythonTestReader(repo, collection),
      go: (file, text) => goTests(repo, file, text),
      rust: (file, text) => rustTests(repo, file, text),
    };
    const candidates = await checkFiles(repo, "tests", repo.sources(...audit.languages), async (file, text) => {
      const tests = collection.isTestFile(file, text) ? await readerOf(readers, file)!(file, text) : [];
      repo.count("tests", tests.filter(({ isGroup }) => !isGroup).length);
      return [
        ...withHabits(
          tests.flatMap((test) => candidatesOf(file, text, test, (name) => definitionsOf(repo, file, name))),
        ),
        ...isProduct(file) ? await specialCases(repo, file, text) : [],
      ];
    });
    return { candidates, extra: { requestedTool: null, testCount: repo.counted("tests") } };
  },
};
