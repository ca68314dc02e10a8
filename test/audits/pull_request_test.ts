// `audit` as a gate: what is new, the baseline, SARIF, the cache and the mechanical fixes.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { script as codeChange } from "../../plugins/zeugnis/scripts/code_change.ts";
import { git, newRepository, read, write } from "../support/projects.ts";
import { sarifErrors } from "../support/sarif.ts";
import { audit, call, folderWith, placesOf } from "./projects.ts";

const weak = (name) => `it("${name}", () => {\n  expect(${name}(1));\n});\n`;
const FILES = {
  "fee.py": "def fee(cents):\n    return cents\n",
  "use.py": "from fee import fee\n\nprint(fee(1))\n",
  "lib.js": "export const a = 1;\n",
  "main.js": 'import { a } from "./lib.js";\n',
  "old.test.js": weak("old"),
  "Old.java": "class Old {}\n",
};
const news = async (root, ...args) => placesOf(await audit(root, "--base", "HEAD", "--json", ...args));

test("only what is new counts, also in a file that did not change", async () => {
  const root = newRepository(undefined, FILES);
  expect(await audit(root, "--base", "HEAD", "--fail-on", "low", "--fail-on-unchecked")).toMatchObject({
    code: 0,
    out: expect.stringContaining("1 at the base already"),
  });
  write(root, {
    "fee.py": "def fee(cents, rate):\n    return cents * rate\n",
    "old.test.js": `\n${weak("more")}${weak("old")}`,
  });
  rmSync(join(root, "lib.js"));
  const broken = ["main.js:1 missing-module", "old.test.js:3 missing-matcher", "use.py:3 signature-drift"];
  expect([await news(root), await news(root), await news(root, "--no-cache")]).toEqual([broken, broken, broken]);
  for (const args of [[], ["--file", "fee.py"]]) {
    expect(placesOf(await call(codeChange, root, "--json", ...args))).toContain("use.py:3 signature-drift?");
  }
  write(root, FILES);
  git(root, "mv", "old.test.js", "moved.test.js");
  expect(await news(root)).toEqual([]);
});

test("a baseline excuses what it lists, and only shrinks", async () => {
  const root = newRepository(undefined, { "a.test.js": weak("a") + weak("b") });
  const withBaseline = (...args) => audit(root, "--baseline", "known.json", "--fail-on", "low", "--json", ...args);
  const entries = () => JSON.parse(read(root, "known.json")).entries;
  expect([(await withBaseline("--write-baseline")).code, entries().length]).toEqual([0, 2]);
  write(root, { "a.test.js": weak("a") + weak("c") });
  expect(await withBaseline()).toMatchObject({
    code: 1,
    inBaseline: 1,
    err: expect.stringContaining("1 finding no longer there"),
  });
  expect([(await withBaseline("--write-baseline")).code, entries().length]).toEqual([1, 1]);
  git(root, "add", "known.json");
  git(root, "commit", "-qm", "Baseline");
  const [{ id }] = (await withBaseline()).findings;
  write(root, { "known.json": JSON.stringify({ version: 1, entries: [...entries(), { id, file: "a.test.js" }] }) });
  expect(await withBaseline("--base", "HEAD")).toMatchObject({ code: 1, err: expect.stringContaining("only shrinks") });
});

test("SARIF and annotations name paths from the repository's top", async () => {
  const root = newRepository(undefined, { "web app/a,b.test.js": weak("a") });
  const { out } = await audit(join(root, "web app"), "--annotations", "--sarif", "../z.sarif");
  expect(out).toMatch(/^::error file=web app\/a%2Cb.test.js,line=2,title=missing-matcher::/);
  const log = JSON.parse(read(root, "z.sarif"));
  expect(sarifErrors(log)).toEqual([]);
  expect(log.runs[0].results).toMatchObject([{
    locations: [{ physicalLocation: { artifactLocation: { uri: "web%20app/a%2Cb.test.js" } } }],
    partialFingerprints: { primaryLocationLineHash: expect.any(String) },
  }]);
});

test("--fix mends what takes no judgement, and keeps how a file is saved", async () => {
  const saved = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
  const files = (mended) => ({
    "a.test.js": saved(
      `// ü\nit${mended ? "" : ".only"}("a", ${mended ? "async " : ""}() => {\n  ${
        mended ? "await " : ""
      }expect(a()).rejects.toThrow();\n});\n`,
    ),
    "b.js": `/** @param {string} ${mended ? "path" : "string1"} - Where. */\nexport const b = (path) => read(path);\n`,
    "c.py": `def c(a, rate):\n    """Does.\n\n    Args:\n        a: The factor.\n        ${
      mended ? "rate" : "factor"
    } (int): How much.\n    """\n    return a * rate\n`,
    "d.py": 'def d(x, y):\n    """:param z: Which one is anyone\'s guess."""\n    return x + y\n',
  });
  const root = folderWith(files(false));
  expect(placesOf(await audit(root, "--fix", "--json"))).toEqual(["d.py:2 docstring-drift"]);
  for (const [file, text] of Object.entries(files(true))) expect(read(root, file)).toBe(text);
});

test("calls that one change has broken are one finding", async () => {
  const { findings } = await audit(folderWith({ "a.py": "def f(a, b):\n    return a + b\n\nf(1)\nf(2)\n" }), "--json");
  expect(findings).toMatchObject([{ evidence: "a.py:4", alsoAt: ["a.py:5"] }]);
});

test("a branch that brings the first baseline excuses none of its own findings", async () => {
  const root = newRepository(undefined, { "a.test.js": weak("a") });
  write(root, { "b.test.js": weak("b") });
  await audit(root, "--baseline", "known.json", "--write-baseline");
  const result = await audit(root, "--baseline", "known.json", "--base", "HEAD", "--fail-on", "low", "--json");
  expect([result.code, placesOf(result)]).toEqual([1, ["b.test.js:2 missing-matcher"]]);
  expect(result.err).toContain("has gained 1 entry");
});

test("a baseline follows a file that moves, but excuses no copy", async () => {
  const root = newRepository(undefined, { "a.test.js": weak("a") + weak("a") });
  const withBaseline = (...args) => audit(root, "--baseline", "known.json", "--json", ...args);
  await withBaseline("--write-baseline");
  git(root, "mv", "a.test.js", "b.test.js");
  expect(await withBaseline()).toMatchObject({ findings: [], inBaseline: 2, err: "" });
  await withBaseline("--write-baseline");
  expect(JSON.parse(read(root, "known.json")).entries.map(({ file }) => file)).toEqual(["b.test.js", "b.test.js"]);
  write(root, { "c.test.js": weak("a") });
  expect(placesOf(await withBaseline())).toEqual(["c.test.js:2 missing-matcher"]);
});

test("a baseline is refused for another folder than its own, and keeps its entries", async () => {
  const root = newRepository(undefined, { "src/a.test.js": weak("a") });
  for (const [own, other] of [[".", "src"], ["src", "."]]) {
    rmSync(join(root, "known.json"), { force: true });
    await audit(root, own, "--baseline", "known.json", "--write-baseline");
    const before = read(root, "known.json");
    expect((await audit(root, other, "--baseline", "known.json", "--write-baseline")).code).toBe(2);
    expect(read(root, "known.json")).toBe(before);
    expect((await audit(root, own, "--baseline", "known.json", "--fail-on", "low")).code).toBe(0);
  }
});

test("what the settings exclude is counted, and a branch that changes them is named", async () => {
  const root = newRepository(undefined, FILES);
  write(root, { ".claude/zeugnis.jsonc": '{ "exclude": ["gen"] }', "gen/a.test.js": weak("a") });
  expect(await audit(root, "--base", "HEAD")).toMatchObject({
    out: expect.stringContaining("1 excluded by the settings"),
    err: expect.stringContaining(".claude/zeugnis.jsonc has changed"),
  });
});

test.each([
  ".. code-block:: yaml\n\n        parameters:\n          mode: fast",
  "For example::\n\n        parameters:\n          mode: fast",
  "```yaml\n    parameters:\n      mode: fast\n    ```",
])("a sample in a docstring documents no parameter: %j", async (sample) => {
  const text = `def f(a):\n    """Reads.\n\n    ${sample}\n\n    :param gone: Stale.\n    """\n    return a\n`;
  const { findings } = await audit(folderWith({ "a.py": text }), "--json");
  expect(findings).toMatchObject([{ title: expect.stringContaining("parameter gone") }]);
  expect(findings[0].alsoAt).toBeUndefined();
});
