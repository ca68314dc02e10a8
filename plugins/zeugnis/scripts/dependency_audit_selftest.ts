import assert from "node:assert/strict";
import { selftest } from "#kit/testing/selftest.ts";
import { audited } from "../lib/testing/audit_cases.ts";
import { script } from "./dependency_audit.ts";

type Files = Record<string, string>;

/** The confirmed findings, each as its place and package, must be these and no others. */
const finds = (files: Files, ...wanted: string[]) => async (): Promise<void> => {
  const { findings } = await audited(script, files, "--offline");
  const found = findings.map((finding) =>
    `${finding.evidence} ${(finding as { package?: string }).package}${finding.verification === "confirmed" ? "" : "?"}`
  );
  assert.deepEqual(found.sort(), wanted.sort());
};

const manifest = (names: string, more = {}): string =>
  JSON.stringify({ dependencies: Object.fromEntries(names.split(" ").map((name) => [name, "1"])), ...more }, null, 1);
const imports = (names: string): string =>
  names.split(" ").map((name, index) => `import a${index} from "${name}";\n`).join("");

selftest(import.meta, {
  "a type of a built-in module is no missing export": finds({
    "a.ts": 'import type { FSWatcher } from "node:fs";\nexport const stop = (watcher: FSWatcher) => watcher.close();\n',
  }),
  "a package beside the tests is the project's own": finds({
    "api/requirements.txt": "flask\n",
    "api/src/services/__init__.py": "",
    "api/tests/test_a.py": "import services\n",
  }),
  "a type may come from declarations that cannot be followed": finds({
    "package.json": manifest("shapes"),
    "node_modules/shapes/package.json": '{"main": "index.js", "types": "index.d.ts"}',
    "node_modules/shapes/index.js": "export const area = 1;\n",
    "node_modules/shapes/index.d.ts": 'export type * from "./types.ts";\n',
    "a.ts": 'import type { Circle } from "shapes";\nexport type Round = Circle;\n',
  }),
  "npm typosquats": finds(
    { "package.json": manifest("lodahs expresss crossenv axois typescirpt mongose") },
    ..."lodahs expresss crossenv axois typescirpt mongose".split(" ").map((name, index) =>
      `package.json:${index + 3} ${name}`
    ),
  ),
  "typosquats in the other ecosystems": finds(
    {
      "requirements.txt": "reqeusts\ncolourama\nurlib3\n",
      "Cargo.toml": '[dependencies]\nrustdecimal = "1"\n',
      "go.mod": "module a.test/m\nrequire github.com/siruspen/logrus v1.0.0\n",
      Gemfile: 'gem "nokogirl"\n',
    },
    "requirements.txt:1 reqeusts",
    "requirements.txt:2 colourama",
    "requirements.txt:3 urlib3",
    "Cargo.toml:2 rustdecimal",
    "go.mod:2 github.com/siruspen/logrus",
    "Gemfile:1 nokogirl",
  ),
  "a typosquat beside an extra index": finds(
    { "requirements.txt": "--extra-index-url https://pypi.invalid\nreqeusts\n" },
    "requirements.txt:2 reqeusts",
  ),
  "popular look-alikes, and other spellings of one name": finds({
    "package.json": manifest("preact recharts pug lodash.pick @types/nodes"),
    "requirements.txt": "Typing_Extensions\nzope.interface\ndiscord.py\npsycopg\nscapy\nboto\n",
  }),
  "each form of a JavaScript import, once a package": finds(
    {
      "package.json": manifest("react"),
      "a.ts":
        'import "react/jsx";\nimport {\n  z,\n} from "zod/v4";\nexport * from "@a/b/c";\nrequire("ms");\nimport("pg");\n',
      "b.js": imports("zod"),
    },
    "a.ts:4 zod",
    "a.ts:5 @a/b",
    "a.ts:6 ms",
    "a.ts:7 pg",
  ),
  "aliases, virtual modules, built-ins and the package itself": finds({
    "package.json": '{"name": "me", "dependencies": {"old": "npm:lodash@3", "@types/estree": "1"}}',
    "tsconfig.json": '{"compilerOptions": {"baseUrl": "app", "paths": {"@lib/*": ["lib/*"],}}} // comment',
    "vite.config.js": 'export default { resolve: { alias: { widgets: "/w" } },\n};',
    "env.d.ts": 'declare module "made-by-plugin";',
    "app/store/index.ts": "",
    "a.ts": imports(
      "@lib/x store widgets/y made-by-plugin virtual:pwa node:test fs/promises bun:test #x @/x ~/x $app/x me/y old",
    ) +
      'import type { Node } from "estree";',
  }),
  "comments, strings, optional imports and examples": finds({
    "package.json": "{}",
    "a.js":
      '// import a from "a";\nconst s = `import b from "b"`;\ntry { require("c"); } catch {}\nimport("d").catch(() => {});',
    "examples/a.js": imports("express"),
  }),
  "a workspace's root declares for its members, and a sibling does not": finds({
    "package.json": manifest("vitest"),
    "packages/a/package.json": manifest("zod", { name: "a" }),
    "packages/b/package.json": '{"name": "b"}',
    "packages/b/x.js": imports("vitest a zod"),
  }, "packages/b/x.js:3 zod"),
  "members of a workspace share packages, unless they are published": finds({
    "package.json": '{"workspaces": ["*"]}',
    "a/package.json": manifest("zod"),
    "app/package.json": '{"name": "app", "private": true}',
    "app/x.js": imports("zod node_modules/a"),
    "lib/package.json": '{"name": "lib", "version": "1.0.0"}',
    "lib/a.test.js": imports("zod"),
    "lib/x.js": imports("zod"),
  }, "lib/x.js:1 zod"),
  "a broken manifest is listed, and its imports are not findings": async () => {
    const files = { "package.json": "{", "a.js": imports("zod"), "pyproject.toml": "[x", "a.py": "import numpy\n" };
    const { findings, unchecked } = await audited(script, files, "--offline");
    assert.deepEqual([findings, unchecked.map(({ file }) => file)], [[], ["package.json", "pyproject.toml"]]);
  },
  "imports without a manifest are listed once for each language": async () => {
    const { findings, unchecked } = await audited(script, {
      "a.js": imports("node:fs ./b.js"),
      "b.js": imports("zod ms"),
      "c.js": imports("zod"),
      "d.test.js": imports("vitest"),
      "a.py": "import os, b\n",
      "b.py": "import numpy\n",
      "examples/c.py": "import numpy\n",
    }, "--offline");
    assert.deepEqual(findings, []);
    assert.deepEqual(unchecked.map(({ file, why }) => `${file} ${/\(.*/.exec(why)}`), [
      "b.js (2 files)",
      "b.py (1 file)",
    ]);
  },
  "a Python syntax error names its line": async () => {
    const { unchecked } = await audited(
      script,
      { "a.py": "a = 1\n\ndef f(:\n    pass\n", "b.py": "\nb = = 1\n" },
      "--offline",
    );
    assert.deepEqual(unchecked.map(({ why }) => /line \d+/.exec(why)?.[0]), ["line 3", "line 2"]);
  },
  "names that no version of Python's standard library has": async () => {
    const uses =
      "import json, os\nfrom datetime import datetime\njson.parse(1)\nos.path.joinpath(1)\ndatetime.fromisostring(1)\n";
    const { findings } = await audited(script, {
      "a.py": uses,
      "old_and_new.py":
        "from collections import Mapping\nfrom itertools import batched, izip\nimport json.tool, os, re\nos.startfile(re.NOFLAG, re._cache)\n",
      "own/json.py": "def decode(): pass\n",
      "own/b.py": "import json\njson.decode()\n",
      "star.py": "import datetime\nfrom a import *\ndatetime.now()\n",
      "later/pyproject.toml": '[project]\nrequires-python = ">=3.16"\n',
      "later/c.py": "import math\nmath.novel()\n",
    }, "--offline");
    assert.deepEqual(findings.flatMap(({ evidence, alsoAt }) => [evidence, alsoAt ?? []].flat()), [
      "a.py:3",
      "a.py:4",
      "a.py:5",
    ]);
  },
  "what a framework offers as its own": finds({
    "requirements.txt": "fastmcp\n",
    "a.py": "import pydantic, starlette\n",
  }),
  "tests may import what is locked, or what they stand in for": finds({
    "requirements.txt": "flask\n",
    "uv.lock": 'name = "py-key-value-aio"\n',
    "tests/conftest.py": 'sys.modules["homeassistant"] = Mock()\n',
    "tests/test_a.py": "import key_value, homeassistant\n",
  }),
  "Python imports": finds(
    { "requirements.txt": "flask\n", "a.py": "import os, numpy as np\nfrom yaml import load\nimport made_up.x\n" },
    "a.py:1 numpy",
    "a.py:2 yaml",
    "a.py:3 made_up",
  ),
  "import names that differ from the distribution's": finds({
    "requirements.txt":
      "Pillow\nPyYAML\nscikit-learn\nbeautifulsoup4\nopencv-python-headless\npython-slugify\npsycopg2-binary\nazure-identity\nodd\n",
    ".venv/lib/python3.12/site-packages/odd-1.dist-info/RECORD": "even/__init__.py,,\n",
    "a.py": "import PIL, yaml, sklearn, bs4, cv2, slugify, psycopg2, azure.identity, even\n",
  }),
  "a name that an unknown distribution may supply stays unverified": finds(
    { "requirements.txt": "obscure-thing\n", "a.py": "import other\n" },
    "a.py:1 other?",
  ),
  "local, guarded and self-declared Python imports": finds({
    "pyproject.toml": '[project]\nname = "app"\n',
    "src/mine/__init__.py":
      '"""\nimport numpy\n"""\nfrom . import x\ntry:\n    import ujson\nexcept ImportError:\n    pass\n',
    "b.py": '# /// script\n# dependencies = ["rich"]\n# ///\nimport rich, mine\nif TYPE_CHECKING:\n    import torch\n',
    "test_c.py": 'def test(tmp):\n    (tmp / "made.py").touch()\n    import made\n',
  }),
});
