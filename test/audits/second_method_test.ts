// Each project here makes the first method report something false. The second must refute it.
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, REPO, write } from "../support/projects.ts";
import { audit, folderWith, placesOf } from "./projects.ts";

test.each([
  ["missing-module", "git and the folder", { ".gitignore": "keys.js\n", "a.js": 'import "./keys.js";' }],
  ["missing-member", "text search", {
    "a.js": "export class Cart {}\nnew Cart().total();",
    "b.js": 'import { Cart } from "./a.js";\nCart.prototype.total = () => 1;',
  }],
  ["no-assertion", "the test's words and text", { "a.test.js": 'it("does not throw", () => { add(); });' }],
  ["no-assertion", "the test's words and text", {
    "test_a.py": "def test_close():\n    close(1)\n",
    "a.py": "def close(fd):\n    os.close(fd)\n",
  }],
  ["unbounded-retry", "comments and callers", {
    "a.py":
      "async def get():\n    while True:\n        try:\n            return await load()\n        except OSError:\n            pass\n\nwait_for(get(), 5)\n",
  }],
  ["swallowed-error", "names and comments", {
    "a.js": "export function f() { try { db.create(); } catch { /* It exists already. */ } }",
  }],
  ["stub", "names and a search for overrides", {
    "a.py": "class A:\n    def f(self, x):\n        return 0  # For now; subclasses count.\n",
  }],
  ["docstring-drift", "plain text", {
    "a.py": 'def f(n=0):\n    """:param n: Defaults to 30."""\n    return n or 30\n',
  }],
])("a false %s is refuted by %s", async (category, method, files) => {
  expect(await audit(folderWith(files), "--json")).toMatchObject({
    findings: [],
    refuted: [{ category, refutedWith: [method] }],
  });
});

const methods = (
  { findings, refuted },
) => [
  ...findings.map((each) => `${each.evidence} upheld by ${each.verifiedWith}`),
  ...refuted.map((each) => `${each.evidence} refuted by ${each.refutedWith}`),
];

test("only with --run is anything loaded, and that refutes a name which no reading can see", async () => {
  const root = folderWith({
    "a.py": "from shop import total, gone\n",
    "shop/__init__.py": "from . import extend\n",
    "shop/extend.py": "import shop\nopen('loaded', 'w')\nshop.__dict__.update(dict.fromkeys(['to' + 'tal']))\n",
  });
  expect(methods(await audit(root, "--json"))).toEqual(Array(2).fill("a.py:1 upheld by text search"));
  expect(existsSync(join(root, "loaded"))).toBe(false);
  expect(methods(await audit(root, "--json", "--run"))).toEqual([
    "a.py:1 upheld by loading it",
    "a.py:1 refuted by loading it",
  ]);
});

test("a weak test stays green on broken code, and one with a hidden check does not", async () => {
  const source = "exports.add = (a, b) => a + b;\n";
  const testOf = (use) =>
    `const { test } = require("node:test");\nconst { add } = require("./add.js");\ntest("adds", () => {\n  ${use};\n});\n`;
  const root = folderWith({
    "add.js": source,
    "a.test.js": testOf("add(1, 2)"),
    "b.test.js": testOf("({ 3: String })[add(1, 2)]()"),
  });
  expect(methods(await audit(root, "--json", "--run"))).toEqual([
    "a.test.js:3 upheld by running it on broken code",
    "b.test.js:3 refuted by running it on broken code",
  ]);
});

test("the project's own compiler finds what only types show", async () => {
  const root = folderWith({
    ".gitignore": "node_modules\n",
    "tsconfig.json": '{ "compilerOptions": { "lib": ["es5"], "types": [] } }',
    "a.ts":
      "interface Cart { add(): void }\ndeclare function open(): Cart;\nopen().addItem();\nconst n: number = 'text';\n",
  });
  expect(placesOf(await audit(root, "--json"))).toEqual([]);
  write(root, { "node_modules/.keep": "" });
  symlinkSync(join(REPO, "node_modules/typescript"), join(root, "node_modules/typescript"));
  expect((await audit(root, "--json")).unchecked).toMatchObject([{ why: expect.stringContaining("was not loaded") }]);
  git(root, "init", "-q");
  expect([placesOf(await audit(root, "--json")), placesOf(await audit(root, "--json", "--no-types"))]).toEqual([[
    "a.ts:3 missing-member",
  ], []]);
});

test("what is skipped is counted in the last line", async () => {
  const root = folderWith({ "a.js": "// @generated\nimport './x.js';\n", "src/templates/b.js": "import './y.js';\n" });
  expect((await audit(root)).out).toMatch(/1 built or generated and skipped, 1 in examples or templates/);
});
