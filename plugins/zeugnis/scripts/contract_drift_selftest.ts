import assert from "node:assert/strict";
import { replaceFile } from "#kit/fs/files.ts";
import { scratchFolder } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { join } from "#kit/util/path.ts";
import { audit } from "../lib/contract/audit.ts";
import { nodesIn } from "../lib/languages/python.ts";
import { Repo } from "../lib/languages/repo.ts";
import { audited, auditTable } from "../lib/testing/audit_cases.ts";
import { script } from "./contract_drift.ts";

const [DOC, CALL, TYPE] = ["docstring-drift", "signature-drift", "type-mismatch"];

const def = (head: string, doc: string, body: string) =>
  `${head}:\n    """Does it.\n\n    ${doc.replaceAll("\n", "\n    ")}\n    """\n    ${body}`;

const finds = (files: Record<string, string>, expected: string[], refuted = 0) => async () => {
  const { findings, refutedCount, unchecked } = await audited(script, files);
  assert.deepEqual(
    findings.map(({ evidence, verification }) => `${evidence} ${verification}`),
    expected.map((place) => `${place} confirmed`),
  );
  assert.deepEqual([refutedCount, unchecked], [refuted, []]);
};

const SPEC =
  "openapi: 3.0.0\npaths:\n  /pets:\n    get:\n      parameters: [{name: limit, in: query}]\n  /pets/{id}:\n    get: {}\n    delete: {}\n";
const APP = "app.get('/pets', list);\napp.get('/pets/:id', one);\n";
const SDL = "type Query {\n  pet(id: ID!): Pet\n  pets: [Pet]\n}\n";

selftest(import.meta, {
  ...auditTable(script, (index) => `src/short${index}.ts`, [
    ["/** @param [ms=30] How long. */\nexport function wait(ms = 5) { return sleep(ms); }", "docstring-drift"],
    ["/** @param ms How long. Defaults to 30 seconds. */\nexport function wait(ms = 30000) { return sleep(ms); }"],
    ["export const isValid = (token: string) => true;", "stub"],
    ["export class A {\n  price(id: string) {\n    // For now\n    return 9;\n  }\n}", "stub"],
    ["export class A {\n  accepts(id: string) {\n    return true;\n  }\n}"],
    ["export const version = () => 3;"],
    ["export class A {\n  a() { this.b(); }\n}", "missing-member"],
    [
      'import { EventEmitter } from "events";\nclass A extends EventEmitter {\n  a() { this.b(); }\n}',
      "missing-member",
    ],
    ['import Events from "node:events";\nclass A extends Events {\n  a() { this.emit("a"); A.once(this, "b"); }\n}'],
    ["export function run(id: string) {\n  // TODO: implement\n  return { success: false };\n}"],
    ["export class Route {\n  a() { this.mailer.get(); }\n}"],
    ["export function attach(route) { route.mailer = mailer; }"],
    ["export class A extends Other {\n  a() { this.b(); }\n}"],
  ]),
  ...auditTable(script, (index) => `short${index}.py`, [
    [
      'def wait(n=5):\n    """Waits.\n\n    :param n: how long\n        (default: 30)\n    """\n    sleep(n)',
      "docstring-drift",
    ],
    ['def wait(n=None):\n    """Waits.\n\n    :param n: defaults to 30\n    """\n    sleep(n or 30)'],
    ["def score(text):\n    return 0.85  # placeholder", "stub"],
    ["class A:\n    def a(self):\n        self.b()", "missing-member"],
    ["class Base:\n    def a(self):\n        self.absent()\nclass Heir(Base):\n    pass", "missing-member"],
    ["class Part:\n    def a(self):\n        self.lent()\nclass Whole(Part, Other):\n    pass"],
    ["class Rule:\n    pass\ndef f(**rules: Rule):\n    return rules.get(1)"],
    ['def cost(tokens):\n    """Now returns no details."""\n    return {}'],
    ["class A:\n    def a(self):\n        if hasattr(self, 'b'):\n            self.b()"],
  ]),
  ...auditTable(script, (index) => `j${index}.js`, [
    ["/** @param {string} old */\nfunction f(name) { return name; }", DOC],
    ["/** @returns {number} */\nconst f = (a) => { log(a); };", DOC],
    ["/** @returns {number} */\nfunction f() { return 'a'; }", TYPE],
    ["/** @throws {RangeError} */\nfunction f(a) { if (a) throw new TypeError('a'); }", DOC],
    ["/** @throws {RangeError} */\nfunction f(a) { check(a); }"],
    ["/** @param a */\nfunction f() { return arguments[0]; }"],
    ["/** @param options\n * @param options.a */\nfunction f({ a }) { return a; }"],
    ["/** @returns {Promise<void>} */\nasync function f() { await g(); }"],
    ["function f(a) { return a; }\nf(1, 2);", CALL],
    ["/** @param int pid */\nfunction f(pid) { return pid; }"],
    ["function f() { g(); }\non('click', (event) => f(event));"],
    ["function f(a) { g(a); }\nfunction h(a, b) { f(a, b); }", CALL],
    ["/** @returns {number} */\nfunction f(a) { a.map((b) => { return b; }); }", DOC],
    ["class A {\n  m(a) { return a; }\n}\nconst x = new A();\nx.m(1, 2);\nfunction g(x) { x.m(1, 2); }"],
    ["class A {\n  m(a) { return a; }\n}\nconst x = new A();\nx.m(1, 2);", CALL],
    ["function f(a, b) { return b.size; }\nf(1);", CALL],
    ["function f(a, b) { return b ? b.size : a; }\nf(1);"],
    ["function f({ size }) { return size; }\nf({ length: 1 });", CALL],
    ["class A { m(a) { return a; }\n  n(b) { return b; }\n  o() { this.n(1, 2); } }", CALL],
    ["function f(a) { return a; }\nfunction g(f) { f(1, 2); }"],
    ["let f = (a) => a;\nf = other;\nf(1, 2);"],
    ["function f({ a }) { return a; }\nassert.throws(() => f());"],
  ]),
  ...auditTable(script, (index) => `t${index}.ts`, [
    ["/** @param options\n * @param options.a */\nfunction f(this: T, { a }: O) { return a; }\nf({ a: 1 });"],
    ["/** @param a\n * @param b */\nfunction f(...[a, b]: [string, number]) { return a + b; }"],
    ["/** @param {string} a */\nfunction f(a: number) { return a; }", TYPE],
    ["function f(a: number, b: Map<K, V>) { return a; }\nf(1);", CALL],
    ["function f(a, options) { return g(a, options); }\nf(1);"],
    ["function f(a: number) { return a; }\nf('1');", TYPE],
    ["function f(): void;\nfunction f(a: number): void;\nfunction f(a: unknown) { g(a); }\nf();"],
    ["function f(a: number) { return a; }\n// @ts-expect-error\nf();"],
  ]),
  ...auditTable(script, (index) => `p${index}.py`, [
    [def("def f(name)", "Args:\n    old: Its name.\n        more: words", "g()"), DOC],
    [def("def f(a)", "Parameters\n----------\na, b : int\n    Sizes.\n\nNotes\n-----\nc : d", "g()"), DOC],
    [def("def f(a)", ":param int b: Size.", "g()"), DOC],
    [def("def f(a: str)", "Args:\n    a (int): Size.", "g()"), TYPE],
    [def("def f(**kwargs)", ":param b: Size.", "g()")],
    [def("@inject\ndef f()", ":param b: Size.", "g()")],
    [def("def f()", "Returns:\n    int: The size.", "g()"), DOC],
    [def("def f()", "Returns\n-------\nNone", "g()")],
    [def("def f(a)", ":raises KeyError: If so.", "if a: raise ValueError(a)"), DOC],
    [def("def f(a)", ":raises KeyError: If so.", "g(a)")],
    [def("@abstractmethod\ndef f(self)", "Yields:\n    int: Sizes.\n\nRaises:\n    KeyError: If so.", "pass")],
    [def("def f(self)", "Yields:\n    int: Sizes.\n\nRaises:\n    KeyError: If so.", "raise NotImplementedError")],
    [def("def f(a)", "Raises:\n    errors.BadError: If so.", "if a: raise errors.BadError(a)")],
    ["def f(a, *, b=1): pass\nf(1, 2)\nf(1, c=2)\nf()\nf(1, a=1)\nf(*x)\nf(1, b=2)", CALL, CALL, CALL, CALL],
    ["def f(a: int): pass\nf('1')", TYPE],
    [def("def f(other_config)", ":param other config: More.", "g()")],
    [def("def f()", "Returns\n-------\nraise ValueError if it is bad", "g()")],
    ["def f() -> int:\n    return 'a'", TYPE],
    [def("def f()", "Returns:\n    The user, or None.", "def g():\n        return 1\n    g()"), DOC],
    ["class A:\n    def m(self, a): g(a)\nx = A()\nx.m()\nA.m(x, 1)\ny = A()\ny = B()\ny.m()", CALL],
    ["class A:\n    def __init__(self, a): self.m(a, 1)\n    def m(self, a): g(a)\nA()", CALL, CALL],
    ["@dataclass\nclass A:\n    a: int\n    b: int = 1\nA(1, c=2)\nA(1)", CALL],
    ["def f(a): pass\nwith pytest.raises(TypeError):\n    f()"],
    ["def f(a): pass\nf = wrap(f)\nf()"],
  ]),
  "calls across files": finds({
    "lib/a.ts": "export function f(a: number) { return a; }",
    "lib/index.ts": "export * from './a.js';",
    "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./*"] } } }',
    "main.ts": "import { f as g } from '@/lib';\ng(1, 2);",
    "c.js": "function f(a) { return a; }\nmodule.exports = { f };",
    "d.js": "const c = require('./c');\nc.f(1, 2);",
    "src/pkg/__init__.py": "from .a import f",
    "src/pkg/a.py": "def f(a): pass",
    "use.py": "import pkg\npkg.f()",
  }, ["use.py:2", "d.js:2", "main.ts:2"]),
  "an operation without a route": finds({ "api.yaml": SPEC, "app.js": APP }, ["api.yaml:8"]),
  "the same in Flask, with a renamed query parameter": finds({
    "api.yaml": SPEC,
    "app.py":
      "@app.route('/pets')\ndef a(): return request.args.get('max')\n@app.get('/pets/<int:id>')\ndef b(id): pass",
  }, ["api.yaml:8", "app.py:1"]),
  "computed routes may serve anything": finds({ "api.yaml": SPEC, "app.js": `${APP}app[verb](path, h);` }, []),
  "someone else's API": finds({ "api.yaml": SPEC, "app.js": "app.get('/health', ok);" }, []),
  "an operationId without its function": finds({
    "api.yaml": "openapi: 3.0.0\npaths:\n  /a:\n    get: {operationId: app.a}\n    put: {operationId: app.b}",
    "app.py": "def a(): pass",
  }, ["api.yaml:5"]),
  "GraphQL fields, resolvers and arguments": finds({
    "s.graphql": SDL,
    "r.js": "export default { Query: {\n  pet: (_, { petId }) => petId,\n  owners() {},\n} };",
  }, ["r.js:2", "r.js:3", "s.graphql:3"]),
  "spread resolvers may be any": finds({ "s.graphql": SDL, "r.js": "x = { Query: { pet() {}, ...more } };" }, []),
  "descriptions, defaults and directives are no fields or arguments": finds({
    "s.graphql":
      'type Query\n{\n  """ a: } """\n  pet(id: In = { by: 1 } @x(if: true)): Pet\n  "b: {"\n  pets: [Pet]\n}',
    "r.js": "x = { Query: { pet: (_, { id, by }) => id } };",
  }, ["r.js:1", "s.graphql:6"]),
  "a schema in a template, where a splice opens only its own type": finds({
    "r.js": "gql`${base}\ntype Mutation { add: Int ${more} }\ntype Query {\n  pet: Int\n  pets: Int\n}`;\n" +
      "x = { Query: { pet() {} }, Mutation: { add() {}, drop() {} } };",
  }, ["r.js:5"]),
  "a schema in strings that are added up": finds({
    "r.js": "s = 'type Query {\\n' +\n  '  pet: Int\\n' +\n  '  pets: Int }';\nx = { Query: { pet() {} } };",
  }, ["r.js:3"]),
  async "a GraphQL type that does not parse is listed as unchecked"() {
    const { findings, unchecked } = await audited(script, {
      "s.graphql": "type Query { pet: Int, pets: }",
      "r.js": "x = { Query: { pet() {} } };",
    });
    assert.deepEqual(findings, []);
    assert.match(unchecked[0].why, /type Query does not parse: Syntax Error/);
  },
  "Ariadne": finds({
    "s.graphql": SDL,
    "r.py": "from ariadne import QueryType\nq = QueryType()\n@q.field('pet')\ndef pet(*_, id): pass",
  }, ["s.graphql:3"]),
  "the second method refutes what the first misreads": finds(
    {
      "api.yaml": SPEC,
      "app.js": `${APP}add('DELETE', '/pets/:id', h);`,
      "s.graphql": SDL,
      "r.js": "const r = { Query: { pet() {} } };\nr.Query.pets = all;",
      "doc.js": "/** @throws {RangeError} */\nfunction f(a) { a.onFail = RangeError; }",
      "doc.py": def("def f(a)", ":raises KeyError: If so.", "return a or KeyError"),
    },
    [],
    4,
  ),
  async "a call's second method counts for itself, and refutes a tree that is wrong"() {
    const root = scratchFolder();
    replaceFile(join(root, "a.py"), "def f(a): pass\nf(1)\n");
    const repo = new Repo(root);
    const [list] = nodesIn((await repo.py("a.py"))!, ["argument_list"]);
    list.children.push(list.children[0]);
    const { candidates } = await audit.find(repo, { flag: () => false } as never);
    assert.deepEqual(candidates.map(({ recheck }) => recheck()), [false]);
  },
});
