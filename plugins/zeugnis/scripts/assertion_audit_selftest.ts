import assert from "node:assert/strict";
import { selftest } from "#kit/testing/selftest.ts";
import { candidatesOf, type Flaw } from "../lib/assertion/flaws.ts";
import { audited, auditTable } from "../lib/testing/audit_cases.ts";
import { script } from "./assertion_audit.ts";

const js = (body: string, before = ""): string => `${before}\nit("adds", async () => {\n${body}\n});`;
const py = (body: string, before = ""): string => `${before}\ndef test_adds(client):\n${body.replace(/^/gm, "    ")}`;

selftest(import.meta, {
  ...auditTable(script, (index) => `a${index}.test.ts`, [
    [js("add(1, 2);\n// expect(x).toBe(3)"), "no-assertion"],
    [js("run();", "function run() { add(1); }"), "no-assertion"],
    ['Deno.test({ name: "adds", fn() { add(1); } });', "no-assertion"],
    ['test.each([1])("adds %s", (n) => { add(n); });', "no-assertion"],
    ['test("adds", (done) => { add(1, () => done()); });', "no-assertion"],
    [js("expect(add(1, 2) === 3);"), "missing-matcher"],
    ['it.skip("adds", () => { expect(add(1)); });', "missing-matcher"],
    [js("checkout(cart);"), "no-assertion"],
    [js("expect(add(1, 2)).toBeDefined;"), "missing-matcher"],
    [js("expect(load()).rejects.toThrow();"), "unawaited-assertion"],
    [js("assert.rejects(load());"), "unawaited-assertion"],
    [js("expect(true).toBe(true);"), "tautology"],
    [js("const x = add(); assert.equal(x, x);"), "tautology"],
    [js("expect(list().length).toBeGreaterThanOrEqual(0);"), "tautology"],
    [js("try { expect(a).toBe(1); expect(b).toBe(2); } catch (error) { console.log(error); }"), "swallowed-assertion"],
    [js("try { load(); expect.fail('no'); } catch (error) { expect(error).toBeDefined(); }"), "swallowed-assertion"],
    [js("await load().then((x) => expect(x).toBe(1)).catch(() => {});"), "swallowed-assertion"],
    [js("return;\nexpect(a).toBe(1);"), "unreachable-assertion"],
    [
      js("const get = vi.fn().mockResolvedValue({ a: 1 }); const got = await get(); expect(got).toEqual({a: 1});"),
      "mock-echo",
    ],
    [js("jest.spyOn(api, 'get').mockReturnValue(5); expect(api.get()).toBe(5);"), "mock-echo"],
    [js("const get = vi.fn(() => 5); expect(wrap(get)).toBe(5);")],
    [js("type A = Expect<Equal<B, C>>;")],
    [js("// @ts-expect-error\nadd('1');")],
    [js("expectTypeOf(add);")],
    [js("same(add(1, 2), 3);", "const same = (a, b) => inner(a, b); function inner(a, b) { expect(a).toBe(b); }")],
    [js("assert.strictEqual(add(1, 2), 3);")],
    [js("screen.getByText('a');")],
    [js("await request(app).get('/').expect(200);")],
    [js("await app.request('/');", "app.get('/', (c) => { expect(c.path).toBe('/'); });")],
    [js("await expect(load()).rejects.toThrow(); return expect(load()).resolves.toBe(1);")],
    [js("expect(load()).rejects.toThrow();", "import { expect } from 'bun:test';")],
    [js("expect(a).to.be.true; expect(c.req).toBe(c.req); expect(next()).toBe(next());")],
    [js("try { load(); expect.fail('no'); } catch (error) { expect(error.code).toBe(4); }")],
    [js("try { expect(a).toBe(1); } finally { close(); }")],
    [js("if (!online) return;\nexpect(a).toBe(1);")],
    ['test("adds", (t) => { t.is(add(1), 2); }); it.skip("later", () => {}); it("does not throw", () => { add(); });'],
  ]),
  ...auditTable(script, (index) => `test_a${index}.py`, [
    [py("add(1, 2)"), "no-assertion"],
    [
      "class TestA(unittest.TestCase):\n    def test_a(self):\n        self.make()\n    def make(self):\n        return 1",
      "no-assertion",
    ],
    [py("add(1, 2) == 3"), "missing-matcher"],
    [py("client.send.assert_called_once"), "missing-matcher"],
    [py("assert True"), "tautology"],
    [py('assert (add(1, 2) == 3, "wrong")'), "tautology"],
    [py("x = add()\nself.assertEqual(x, x)"), "tautology"],
    [py("assert client.send.called_once_with(1)"), "tautology"],
    [py("try:\n    assert add() == 1\nexcept Exception:\n    pass"), "swallowed-assertion"],
    [py("return\nassert add() == 1"), "unreachable-assertion"],
    [
      py("with pytest.raises(ValueError) as info:\n    add()\n    assert 'x' in str(info.value)"),
      "unreachable-assertion",
    ],
    [py("client.get.return_value = 5\ngot = client.get()\nassert got == 5"), "mock-echo"],
    [py("get = Mock(return_value=5)\nassert get() == 5"), "mock-echo"],
    [py("client.get.return_value = 5\nassert total(client) == 5")],
    [py("with pytest.raises(TypeError):\n    add() < 1")],
    [py("same(add(), 3)", "def same(a, b):\n    assert a == b")],
    [py("roundtrip(add())", "from tests.helpers import roundtrip")],
    [py("try:\n    assert add() == 1\nexcept KeyError:\n    pass")],
    [py('evaluate("""\nassert x == 1\n""")')],
    ["def test_fn():\n    pass\nregister(test_fn)"],
    [py("add()  # must not raise")],
    ["class TestA(Base):\n    def test_a(self):\n        self.inherited()\n@pytest.fixture\ndef test_data():\n    return 1"],
  ]),
  async "follows a helper into its own file"() {
    const test = (name: string): string => js(`${name}();`, `import { ${name} } from "./${name}.js";`);
    const files = {
      "a.test.js": test("same"),
      "same.js": "export const same = () => expect(1).toBe(2);",
      "b.test.js": test("add"),
      "add.js": "export const add = () => 1;",
    };
    assert.deepEqual((await audited(script, files)).findings.map(({ evidence }) => evidence), ["b.test.js:2"]);
  },
  "the second method refutes each flaw in a sound test"() {
    const text = "await expect(add(1)).toBe(two);";
    for (
      const category of [
        "no-assertion",
        "missing-matcher",
        "unawaited-assertion",
        "tautology",
        "swallowed-assertion",
        "unreachable-assertion",
        "mock-echo",
      ]
    ) {
      const span = { start: 0, end: text.length };
      const [candidate] = candidatesOf("a.ts", text, {
        name: "",
        ...span,
        flaws: [{ category, line: 1, what: "", ...span } as Flaw],
      });
      assert.equal(candidate.recheck(), false, category);
    }
  },
});
