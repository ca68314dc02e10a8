import assert from "node:assert/strict";
import { selftest } from "#kit/testing/selftest.ts";
import { candidatesOf, type Flaw } from "../lib/assertion/flaws.ts";
import { audited, auditTable } from "../lib/testing/audit_cases.ts";
import { script } from "./assertion_audit.ts";

const js = (body: string, before = ""): string => `${before}\nit("adds", async () => {\n${body}\n});`;
const py = (body: string, before = ""): string => `${before}\ndef test_adds(client):\n${body.replace(/^/gm, "    ")}`;

const go = (body: string): string => `package a\n\nfunc TestSum(t *testing.T) {\n${body.replace(/^/gm, "\t")}\n}`;
const rust = (body: string, more = ""): string => `#[test]\n${more}fn sum() {\n${body.replace(/^/gm, "    ")}\n}`;

selftest(import.meta, {
  ...auditTable(script, (index) => `b${index}.test.ts`, [
    [js("expect(list().includes(1)).toBeDefined(); expect(a()).toBe(1);"), "always-exists"],
    [js("expect(a() + b()).not.toBeNull();"), "always-exists"],
    [js("expect(load()).toBeTruthy();", "async function load() { return run(); }"), "always-exists"],
    [js("expect(screen.queryByText('a')).toBeDefined();"), "always-exists"],
    [js("const r = add(); if (r.ok) expect(r.sum).toBe(3);"), "conditional-assertion"],
    [js("try { await load(); } catch (error) { expect(error.code).toBe(4); }"), "conditional-assertion"],
    [js("await load().catch((error) => expect(error.code).toBe(4));"), "conditional-assertion"],
    [js("const flag = 'on'; assertFlagIsPassed(flag, 'on');")],
    [js("if (os.platform() === 'win32') {\nconst home = find();\nif (home) expect(home).toBe('C:');\n}")],
    ["test('splits', checkOutput, () => run('a b'), 'a');"],
    [js("seed();\nconst total = sum();", "function seed() { if (!db) throw new Error('no db'); }"), "no-assertion"],
    [[1, 2, 3, 4].map((n) => `it('adds ${n}', () => {\n  const sum = add(${n});\n});`).join("\n"), "no-assertion"],
    ["it('rejects', (done) => { load().catch((error) => { expect(error.code).toBe(4); done(); }); });"],
    [js("assume(add()).is.a('number');")],
    [js("const twice = (n) => n * 2; expect(twice(2)).toBe(4);"), "own-value"],
    [
      js("expect(add(1, 2)).toBe(3);", 'import { add } from "#add";\nvi.mock("#add", () => ({ add: () => 3 }));'),
      "mocked-subject",
    ],
    ['describe.only("a", () => { it("b", () => { expect(a()).toBe(1); }); });', "focused-test"],
    ['xit("adds", () => { expect(a()).toBe(1); });', "skipped-test"],
    ['it("returns the type of a file", () => { expect(true).toBe(true); });', "tautology"],
    ['it("saves the user", async () => { await save(user); });', "no-assertion"],
    [js("expect(list().find(isOdd)).toBeDefined();")],
    [js("expect(screen.queryByText('a')).not.toBeNull();")],
    [js("const r = add(); expect(r.ok).toBe(true); if (r.ok) expect(r.sum).toBe(3);")],
    [js("if (process.platform === 'linux') expect(add()).toBe(3);")],
    [js("expect.assertions(1); try { await load(); } catch (error) { expect(error.code).toBe(4); }")],
    [js("const list = [2, 1]; sort(list); expect(list).toEqual([1, 2]);")],
    [js("const seen = []; run(() => seen.push(1)); expect(seen).toEqual([1]);")],
    [js("expect(total()).toBe(3); expect(add).toHaveBeenCalled();", 'import { add } from "#add";\nvi.mock("#add");')],
    ['// Skipped until the API is back.\nit.skip("adds", () => { expect(a()).toBe(1); });'],
    [
      js("expect(row().open).toBeDefined(); expect(a()).toBe(1);", js("expect(other().open).toBe(false);")),
      "always-exists",
    ],
    [js("expect(row().open).toBeDefined(); expect(a()).toBe(1);", js("expect(other().open).toBeUndefined();"))],
    [js("const r = add(); expect(r.isOpen).toBeDefined(); expect(r.isOpen).toBe(wanted());")],
    [js("const r = add(); expect(r.isOpen).toBeDefined(); expect(r.rows).toBeDefined(); expect(r.sum).toBe(3);")],
    [
      js("const r = make(); if (r) expect(r.sum).toBe(3);", "function make() { if (!db) throw 1; }"),
      "conditional-assertion",
    ],
    [js("const seen = []; const io = { emit: (x) => seen.push(x) }; run(io); expect(seen).toEqual([]);")],
    [js("expect(add()).toBe(3); expect(true).toBe(true);")],
    ['it("does not throw", () => {});', "no-assertion"],
    ['it("still adds", () => {\n  const sum = add();\n});', "no-assertion"],
    ['test.skip(() => isDone(), "It runs once");'],
    ['it("starts with two plugins", async () => { await start(); });'],
  ]),
  ...auditTable(script, (index) => `test_b${index}.py`, [
    [py("assert os.path.exists('a') is not None"), "always-exists"],
    [py("r = add()\nif r.ok:\n    assert r.sum == 3"), "conditional-assertion"],
    [py("try:\n    add()\nexcept KeyError as error:\n    assert error.args"), "conditional-assertion"],
    [py("try:\n    1 / 0\nexcept Exception:\n    assert trace().kind == 'zero'")],
    [py("if add() == 3:\n    assert True\nelse:\n    assert add() == 4")],
    [py("path = locate()\nif path.exists():\n    assert 'a' in path.read_text()")],
    [py("row = CASES[name]\nif row['paid']:\n    assert add() == 3")],
    [py("try:\n    assert ready()\nexcept Exception:\n    pytest.skip('down')\nassert add() == 3")],
    [py("plan = executor.plan(jobs)\nif plan:\n    assert plan.size == 3"), "conditional-assertion"],
    [py("report = validate_order(order)"), "no-assertion"],
    [py("parts = [1]\nmessage = {'parts': parts}\nstrip(message)\nassert parts == []")],
    [py("with pytest.raises(KeyError), opened(path) as db:\n    assert db.is_open\n    db.get(1)")],
    [py("config = {'port': 80}\nassert config['port'] == 80"), "own-value"],
    [py("monkeypatch.setattr(price, 'total', lambda: 3)\nassert price.total() == 3"), "mocked-subject"],
    [py("with self.assertRaises(Exception):\n    add()"), "broad-exception"],
    [py("assert add()", "@pytest.mark.skip"), "skipped-test"],
    [
      "class TestA:\n    def test_a(self):\n        assert a()\nclass TestA:\n    def test_b(self):\n        assert b()",
      "shadowed-test",
    ],
    [py("with pytest.raises(Exception, match='no'):\n    add()")],
    [py("assert add()", "@pytest.mark.skip(reason='slow')")],
    [py("assert fits(1) is not None\nassert fits(2) is True"), "always-exists"],
    [py("assert add().can_run is not None\nassert sub().can_run is None")],
    [py("with pytest.raises(Exception):\n    add()\nassert log() == []")],
    [
      "def test_rejects():\n    with pytest.raises(Exception):\n        add()\n    assert log() == []",
      "broad-exception",
    ],
    [py("with pytest.raises(Exception):\n    give_up()", "def give_up():\n    raise Exception('no')")],
    [py("client.add(1)\nclient.total()", "@pytest.fixture\ndef client():\n    yield Cart()"), "no-assertion"],
    [
      py("r = client.add()\nif r:\n    assert r.sum == 3", "from cart import Cart, TestingCart"),
      "conditional-assertion",
    ],
    ['def test_init():\n    """It is set up."""', "no-assertion"],
    ["def test_accepts(tmp):\n    name = tmp.name\n    mount(f'/{name}')"],
    ["def test_is_mockable(monkeypatch):\n    monkeypatch.setattr(a, 'b', lambda: 3)\n    assert a.b() == 3"],
    [py("items = [2, 1]\nsort(items)\nassert items == [1, 2]")],
    [py("with patch('price.tax', return_value=3):\n    assert price.total() == 3")],
    [py("try:\n    add()\n    assert False\nexcept KeyError as error:\n    assert error.args")],
  ]),
  ...auditTable(script, (index) => `a${index}_test.go`, [
    [go('got := Sum(1, 2)\nif got != 3 {\n\tt.Logf("got %d", got)\n}'), "no-assertion"],
    [go('t.Run("a", func(t *testing.T) {\n\t_ = Sum(1, 2)\n})'), "no-assertion"],
    [go("got := Sum(1, 2)\nassert.Equal(t, got, got)"), "tautology"],
    [go('got := Sum(1, 2)\nif got != got {\n\tt.Fatal("no")\n}'), "tautology"],
    [go("t.Skip()\nassert.Equal(t, 3, Sum(1, 2))"), "skipped-test"],
    [go('if Sum(1, 2) != 3 {\n\tt.Fatal("no")\n}')],
    [go("roundTrip(t, 3)")],
    [go('got := "a"\nwant := "a"\nif got != want {\n\tt.Fatal("no")\n}'), "own-value"],
    [go('want := "a"\nif Header != want {\n\tt.Fatal("no")\n}')],
    [go('got := Row{}\nif got.Name != "" {\n\tt.Fatal("no")\n}')],
    [go("for _, each := range cases {\n\tsorter.Shuffle(each)\n}")],
    [go("for name, each := range cases {\n\tt.Run(name, each.test)\n}")],
    [go("found := false\nfor range Sum(1, 2) {\n\tfound = true\n}\nassert.True(t, found)")],
    [go('t.Skip("slow")\nroundTrip(t, 3)')],
  ]),
  ...auditTable(script, (index) => `src/a${index}.rs`, [
    [rust("let got = add(1, 2);"), "no-assertion"],
    [rust('Test::new().arg("sum").stdout("3").status(0);')],
    [rust("let got = add(1, 2);\nassert_eq!(got, got);"), "tautology"],
    [rust("let r = load();\nassert!(r.is_ok() || r.is_err());"), "tautology"],
    [rust("matches!(load(), Ok(_));"), "missing-matcher"],
    [rust("assert_eq!(add(1, 2), 3);", "#[ignore]\n"), "skipped-test"],
    [rust("assert_eq!(add(1, 2), 3);", '#[ignore = "slow"]\n')],
    [rust("let got = load().unwrap();")],
    [rust("let got = add(1, 2);", "#[should_panic]\n")],
    [`fn same(a: u8) { assert_eq!(a, 3); }\n${rust("same(add(1, 2));")}`],
  ]),
  async "goes by the runners' own settings, and counts what it has examined"() {
    const { findings, examined } = await audited(script, {
      "pyproject.toml": '[tool.pytest.ini_options]\npython_files = ["check_*.py"]\npython_functions = "check"\n',
      "check_a.py": "def check_a():\n    assert True\n",
      "jest.config.js": 'module.exports = { testMatch: ["<rootDir>/checks/**/*.js"] };',
      "checks/a.js": js("expect(1).toBe(1);"),
    });
    assert.deepEqual([findings.map(({ evidence }) => evidence), examined], [["check_a.py:2", "checks/a.js:3"], {
      tests: 2,
    }]);
  },
  async "finds source that knows a test's input, and no other special case"() {
    const fee = (name: string): string => `def ${name}(n):\n    if n == 100:\n        return 7\n    return n * 0.05\n`;
    const { findings } = await audited(script, {
      "fee.py": fee("fee") + fee("tip"),
      "test_fee.py": py("assert fee(100) == 7"),
    });
    assert.deepEqual(findings.map(({ evidence, category }) => `${evidence} ${category}`), [
      "fee.py:2 special-cased-test",
    ]);
  },
  async "finds a guard that lets in a piece of a test's input"() {
    const { findings } = await audited(script, {
      "auth.py": 'def verify(header):\n    token = header[7:]\n    if token == "sesame":\n        return True\n',
      "test_auth.py": py('assert verify("Bearer sesame")'),
    });
    assert.deepEqual(findings.map(({ evidence }) => evidence), ["auth.py:3"]);
  },
  ...auditTable(script, (index) => `src/c${index}.js`, [
    ["function truncateString(text) { if (process.env.VITEST) return 42; return cut(text); }", "special-cased-test"],
    ["function retryDelay() { if (process.env.VITEST) return 1; return pick(); }"],
  ]),
  async "takes getting through a guard for the check"() {
    const { findings } = await audited(script, {
      "age.py":
        'def refuse_minors(age):\n    """It does not return a value."""\n    if age < 18:\n        raise Young()\n',
      "test_age.py": "def test_an_adult_should_get_in():\n    refuse_minors(\n        30,\n    )\n",
    });
    assert.deepEqual(findings, []);
  },
  ...auditTable(script, (index) => `a${index}.test.ts`, [
    [js("add(1, 2);\n// expect(x).toBe(3)"), "no-assertion"],
    [js("run();", "function run() { add(1); }"), "no-assertion"],
    ['Deno.test({ name: "adds", fn() { add(1); } });', "no-assertion"],
    ['test.each([1])("adds %s", (n) => { add(n); });', "no-assertion"],
    ['test("adds", (done) => { add(1, () => done()); });', "no-assertion"],
    [js("expect(add(1, 2) === 3);"), "missing-matcher"],
    ['it.skip("adds", () => { expect(add(1)); });', "missing-matcher", "skipped-test"],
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
