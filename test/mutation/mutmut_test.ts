import { chmodSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { spliced } from "../../plugins/zeugnis/lib/mutation/edits.ts";
import { mutmut } from "../../plugins/zeugnis/lib/mutation/mutmut.ts";
import { PRICES, recordedOutput, SAMPLE, SHOWN, TESTS } from "../support/mutmut.ts";
import { read, tempFolder, write } from "../support/projects.ts";

const shard = { name: "a", tool: "mutmut", commit: "0".repeat(40), files: [PRICES], testPaths: [], tests: [TESTS] };
const [META, STATS] = [`mutants/${PRICES}.meta`, "mutants/mutmut-stats.json"];
const BOUNDARY = "shop.prices.x_shipping__mutmut_1";

function folderOf(files) {
  const folder = tempFolder();
  write(folder, files);
  return folder;
}
const reading = (files = {}) => mutmut.read(folderOf({ ...SAMPLE, ...recordedOutput(), ...files }), shard);
const exiting = (codes) => ({ [META]: JSON.stringify({ exit_code_by_key: codes, hash_by_function_name: {} }) });

test("a recorded run gives mutmut's own statuses and changes, at the file's lines", async () => {
  const { mutants, unmeasured } = await reading();
  const changed = (lines) => lines.filter((line) => /^[-+]/.test(line)).map((line) => line.replace(/ +/, ""));
  expect(mutants.map(({ id, status, diff }) => [id, status, changed(diff.split("\n"))])).toEqual(
    SHOWN.map(({ id, status, lines }) => [id, status.replace("no tests", "noTests"), changed(lines)]),
  );
  expect(mutants.map(({ line }) => line)).toEqual([8, 9, 10, 20, 20, 25, 25, 28, 28]);
  expect(mutants[0]).toMatchObject({ kind: "EqualityOperator", coveredBy: [TESTS] });
  expect(mutants.filter(({ suspect }) => suspect)).toEqual([]);
  expect(unmeasured.map(({ line, reason }) => `${line} ${reason}`)).toEqual([
    expect.stringMatching(/^4 .*outside functions/),
    expect.stringMatching(/^15 .*tax.*decorated/),
  ]);
});

test("an edit fits a file with a byte order mark and CRLF", async () => {
  const source = `\ufeff${SAMPLE[PRICES].replaceAll("\n", "\r\n")}`;
  const { mutants } = await reading({ [PRICES]: source });
  expect(spliced(source, mutants[0].edit)).toBe(source.replace(">=", ">"));
  expect(spliced(source, mutants.at(-1).edit)).toBe(source.replace("+=", "-="));
});

test.each([
  ["killed", [1, 3]],
  ["noTests", [5, 33]],
  ["timeout", [-24, 24, 36, 152, 255]],
  ["interrupted", [2]],
  ["skipped", [34]],
  ["caughtByTypeCheck", [37]],
  ["segfault", [-9, -11]],
  ["notChecked", [null]],
  ["suspicious", [35, 4, "1"]],
])("%s is %j", async (status, codes) => {
  for (const code of codes) expect((await reading(exiting({ [BOUNDARY]: code }))).mutants[0].status).toBe(status);
});

test("where the original may have run, mutmut's word is in doubt", async () => {
  const suspects = async (files) => (await reading(files)).mutants.flatMap(({ suspect }) => suspect ?? []);
  const reaching = (key) => ({ [STATS]: JSON.stringify({ tests_by_mangled_function_name: { [key]: [TESTS] } }) });
  expect(await suspects(exiting({ [BOUNDARY]: 3 }))).toEqual([expect.stringContaining("internal error")]);
  expect(await suspects(reaching("shop.prices.x_shipping"))).toEqual([expect.stringContaining("original may")]);
  expect(await suspects({ ...reaching("prices.x_shipping"), ...exiting({ [BOUNDARY]: 33 }) })).toEqual([
    expect.stringContaining("import it as prices.x_shipping"),
  ]);
  expect(await suspects({ [PRICES]: `${SAMPLE[PRICES]}USUAL = shipping(1)\n` })).toEqual([
    expect.stringContaining("on import"),
  ]);
});

test("a cut-off run checks nothing, and output that fits no source is refused", async () => {
  expect(await mutmut.read(folderOf(SAMPLE), shard)).toBeUndefined();
  const { mutants } = await reading({ [META]: '{"exit_code_by', [STATS]: "" });
  expect(mutants.map(({ status }) => status)).toEqual(SHOWN.map(() => "notChecked"));
  await expect(reading(exiting({ "shop.prices.x_shipping__mutmut_9": 0 }))).rejects.toThrow("is no mutant of");
  await expect(reading({ [PRICES]: SAMPLE[PRICES].replace("499", "599") })).rejects.toThrow("was not made from");
});

test("the settings name only the shard, and keep the project's other ones", () => {
  const settings = (files, more = {}) => {
    const copy = folderOf({ ...SAMPLE, ".venv/pyvenv.cfg": "", ...files });
    mutmut.configure({ root: copy, copy, shard: { ...shard, ...more }, env: {} });
    return parse(read(copy, "pyproject.toml")).tool;
  };
  const doctests = { "pytest.ini": "[pytest]\naddopts = --doctest-modules\n", "docs/conf.py": "" };
  expect(settings(doctests).mutmut.pytest_add_cli_args_test_selection).toEqual([TESTS]);
  const own = '\ufeff[tool.pytest]\r\nx = 1\r\n[tool.mutmut]\r\nonly_mutate = ["b.py"]\r\ntimeout_constant = 3\r\n';
  expect(settings({ "pyproject.toml": own }, { testPaths: ["tests"] })).toEqual({
    pytest: { x: 1 },
    mutmut: {
      timeout_constant: 3,
      source_paths: [PRICES],
      paths_to_mutate: [PRICES],
      also_copy: ["pyproject.toml", "src", "tests"],
      pytest_add_cli_args_test_selection: [TESTS],
    },
  });
  const cfg = "[mutmut]\r\npytest_add_cli_args=\r\n  -m\r\n# Why\r\n  not slow\r\nDebug = true\r\n[b]\r\ndebug=0\r\n";
  expect(settings({ "setup.cfg": cfg }).mutmut).toMatchObject({ pytest_add_cli_args: ["-m", "not slow"], debug: true });
  expect(() => settings({ "pyproject.toml": "[tool" })).toThrow("pyproject.toml");
});

test("a missing or old mutmut gives the install command", () => {
  const locate = (root, env = {}) => mutmut.locate({ root, shard, env });
  const holding = (version) => {
    const root = folderOf({ ".venv/bin/mutmut": "", ".venv/bin/python": `#!/bin/sh\necho ${version}\n` });
    chmodSync(join(root, ".venv/bin/python"), 0o755);
    return root;
  };
  expect(locate(holding("3.6.0"))).toBe("3.6.0");
  expect(() => locate(holding("2.5.1"))).toThrow(/2\.5\.1.*pip install/);
  expect(() => locate(tempFolder())).toThrow(/missing.*pip install/);
  expect(() => locate(holding("3.6.0"), { ZEUGNIS_MUTMUT: "bin/none" })).toThrow(/ZEUGNIS_MUTMUT.*pip install/);
});
