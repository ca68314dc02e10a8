import { guardSelftest } from "#kit/guard_cases.ts";
import { story, wrote } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./weakened_tests.ts";

const had = { "tests/test_a.py": "def test_a():\n  assert a\n  assert b\n" };
const thin = { "tests/test_a.py": "def test_a():\n  assert a\n  # assert b\n" };

guardSelftest(import.meta, hook, {
  warn: [
    wrote("it.skip", "a.test.ts", 'it.skip("a", f);', 'it("a", f);'),
    wrote("pytest", "test_a.py", '@pytest.mark.skip(reason="flaky")\ndef test_a(): ...'),
    story("an assertion commented out", { had, steps: [thin], says: "lost assertions" }),
  ],
  pass: [
    wrote("a condition", "test_a.py", "@pytest.mark.skipif(WINDOWS)\ndef test_a(): ..."),
    wrote("a skip that was there", "a.test.ts", 'it.skip("b", f);', 'it.skip("a", f);'),
    wrote("a skip in a string", "a.test.ts", "lint('it.skip(\"a\")');"),
    story("an assertion moved", { had, steps: [thin, { "tests/test_b.py": "def test_b():\n  assert b\n" }] }),
    story("removed before the session", {
      had,
      dirty: thin,
      steps: [{ "tests/test_a.py": `${thin["tests/test_a.py"]}x = 1\n` }],
    }),
  ],
  sabotages: [{ edit: ["\\.skip\\b", "\\.skip"], breaks: ["a condition"] }],
});
