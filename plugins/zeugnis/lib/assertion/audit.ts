/** Tests that would pass whatever the code did. */
import type { Audit } from "../audit/audit.ts";
import { JS_TEST_FILE, PYTHON_TEST_FILE } from "../languages/test_files.ts";
import { candidatesOf } from "./flaws.ts";
import { jsTests } from "./js_tests.ts";
import { pythonTests } from "./python_tests.ts";

export const audit: Audit = {
  domain: "assertion_audit",
  summary: "Finds tests that assert nothing, and assertions that cannot fail.",
  async find(repo) {
    const files = repo.targets.filter((file) => JS_TEST_FILE.test(file) || PYTHON_TEST_FILE.test(file));
    let testCount = 0;
    const candidates = await repo.each(files, async (file, text) => {
      const tests = file.endsWith(".py") ? await pythonTests(repo, file, text) : jsTests(repo, file, text);
      testCount += tests.length;
      return tests.flatMap((test) => candidatesOf(file, text, test));
    });
    return { candidates, extra: { requestedTool: null, testCount } };
  },
};
