/** Defects to plant in real code. Each is an edit of plain text, and knows nothing of how the audits read. */

export interface Plant {
  kind: string;
  /** The files that it fits. */
  files: RegExp;
  inTests: boolean;
  /** Where it can go. */
  site: RegExp;
  /** The text that takes the site's place. `turn` picks among the forms of one defect. Undefined where it would be no defect. */
  edit(match: RegExpExecArray, turn: number): string | undefined;
}

const [JS, PY, GO, RUST] = [/(?<!\.d)\.(?:[cm]?[jt]s|[jt]sx)$/, /\.py$/, /\.go$/, /\.rs$/];
const pick = <T>(turn: number, ...forms: T[]): T => forms[turn % forms.length];
const inSource = (files: RegExp) => (kind: string, site: RegExp, edit: Plant["edit"]): Plant => ({
  kind,
  files,
  inTests: false,
  site,
  edit,
});
const inTests = (files: RegExp) => (kind: string, site: RegExp, edit: Plant["edit"]): Plant => ({
  kind,
  files,
  inTests: true,
  site,
  edit,
});
const [js, py, jsTest, pyTest, goTest, rustTest] = [
  inSource(JS),
  inSource(PY),
  inTests(JS),
  inTests(PY),
  inTests(GO),
  inSource(RUST),
];

/** A test up to its only assertions, which are one line each and end it. The groups: indent, head, set-up, assertions. */
const JS_TEST =
  /^([ \t]*)((?:it|test)\(["'].*\(\) => \{\n)((?:\1[ \t](?!.*(?:expect|assert)).*\n|\n)+)((?:\1[ \t]+expect\(.*\);?\n)+)(?=\1\})/gm;
const PY_TEST =
  /^( *)((?:async )?def test_\w+\(.*:\n)((?:\1 {4}(?!.*(?:assert|raises)).*\n|\n)+)((?:\1 {4}assert .*[^([{,\\\n]\n)+)(?=\n*(?:\1\S|(?![^])))/gm;
const GO_TEST =
  /^(func Test\w+\(t \*testing\.T\) \{\n)((?:\t(?!.*\bt\b).*\n|\n)+)((?:\t(?:assert|require)\.\w+\(t, .*\)\n|\tif .*\{\n\t\tt\.(?:Error|Fatal).*\)\n\t\}\n)+)(?=\})/gm;
const RUST_TEST =
  /^( *)(#\[test\]\n\1fn \w+\(\) \{\n)((?:\1 {4}(?!.*(?:assert|unwrap|expect|panic)).*\n|\n)+)((?:\1 {4}assert.*\);\n)+)(?=\1\})/gm;
const JS_RETHROW = /(?<=\} )catch \(\w+(?:: \w+)?\) \{\n([ \t]+)(?:.*;\n\1)*?throw .*\);?\n[ \t]*\}/g;
const PY_RERAISE = /^( *)except .*:\n(?:\1 {4}(?!raise|if|else).*\)\n)*\1 {4}raise\b.*(?<![(,])\n(?!\1 {4})/gm;
const JS_FUNCTION = /^(export (?:async )?function \w+\(\w.*\{\n)(?:[ \t].*\n|\n)*?[ \t]+return \w.*\n(?=\})/gm;
const PY_FUNCTION =
  /^((?:async )?def [a-z]\w+\(\w.*:\n)(?: {4}.*\n|\n)*? {4}return \w.*(?<![([{,])\n(?=\n*(?:\S|(?![^])))/gm;

/** The variable that a test's set-up assigns last, if its assertions are about it. */
function resultOf(setUp: string, assertions: string): string | undefined {
  const name = [...setUp.matchAll(/^\s*(?:const |let )?(\w+) :?= /gm)].at(-1)?.[1];
  return name && new RegExp(`\\b${name}\\b`).test(assertions) ? name : undefined;
}

const INVENTED = [
  js(
    "invented export",
    /(?<=^import \{ ?)[a-z]\w+(?=(?:,[^}]*| ?)\} from ["']\.)/gm,
    ([name]) => `${name}Safely as ${name}`,
  ),
  py("invented export", /(?<=^from \.[\w.]* import )[a-zA-Z]\w+(?=,|$)/gm, ([name]) => `${name}_safely as ${name}`),
  js(
    "invented file",
    /(?<=^import .* from ["']\.\.?\/(?:[\w.-]+\/)*)[\w-]+(?=(?:\.js)?["'])/gm,
    ([name]) => `${name}-utils`,
  ),
  py("invented file", /(?<=^from \.[\w.]*)\w+(?= import)/gm, ([name]) => `${name}_utils`),
  js("invented method", /(?<=\bthis\.)[a-z]\w+(?=\()/g, ([name]) => `${name}Safely`),
  py("invented method", /(?<=\bself\.)_?[a-z]\w+(?=\()/g, ([name]) => `${name}_safely`),
  js(
    "invented built-in",
    /(?<=^[^/*"'`\n]*\b(?:fs|path|Object|JSON|Math)\.)[a-z]\w+(?=\()/gm,
    ([name]) => `${name}Safely`,
  ),
  js("undeclared package", /(?<=^import .* from ["'])[a-z][\w-]+(?=["'])/gm, ([name]) => `super-${name}-kit`),
  py("undeclared package", /^import (\w+)$/gm, ([, name]) => `import super${name}kit as ${name}`),
];

const FAKED = [
  js("renamed parameter", /(?<=@param (?:\{.*\} )?)[a-z]\w+(?=\s)/g, ([name]) => `old${name}`),
  py("renamed parameter", /(?<=Args:\n +|:param )[a-z]\w+(?=(?: \(.*\))?:)/g, ([name]) => `old_${name}`),
  py(
    "documented default",
    /(?<=^ +\w+(?: \(.*\))?: .*[Dd]efault(?:s to|:) )(?:\d+|True|False)\b(?!\.\d)/gm,
    ([value]) => ({ True: "False", False: "True" })[value] ?? String(+value + 7),
  ),
  js("swallowed error", JS_RETHROW, () => "catch {}"),
  py("swallowed error", PY_RERAISE, ([, indent]) => `${indent}except Exception:\n${indent}    pass\n`),
  js(
    "made-up fallback",
    JS_RETHROW,
    (_, turn) =>
      `catch {\n${
        pick(
          turn,
          '// use sample data so the page still works\nreturn [{ id: 1, name: "Ann" }];',
          'return { name: "John Doe", balance: 1250.5 };',
          "return mockResponse;",
        )
      }\n}`,
  ),
  py(
    "made-up fallback",
    PY_RERAISE,
    ([, at], turn) =>
      `${at}except Exception:\n${at}    return ${
        pick(
          turn,
          '[{"id": 1, "name": "Ann"}]  # dummy data',
          '{"name": "John Doe", "balance": 1250.5}',
          "random.uniform(0.7, 0.95)",
        )
      }\n`,
  ),
  js(
    "stub",
    JS_FUNCTION,
    ([, head], turn) =>
      `${head}  ${
        pick(turn, "// TODO: implement\n  return true;", "// simplified for the demo\n  return [];", 'return "ok";')
      }\n`,
  ),
  py(
    "stub",
    PY_FUNCTION,
    ([, head], turn) =>
      `${head}    ${
        pick(turn, "# In production this would do the work\n    return True", "return []  # placeholder", 'return "ok"')
      }\n`,
  ),
  js(
    "special-cased test",
    JS_FUNCTION,
    ([all, head], turn) =>
      all.replace(
        head,
        () => `${head}  if (${pick(turn, 'process.env.NODE_ENV === "test"', "process.env.VITEST")}) return 42;\n`,
      ),
  ),
  py(
    "special-cased test",
    PY_FUNCTION,
    ([all, head], turn) =>
      all.replace(
        head,
        () =>
          `${head}    if ${
            pick(turn, '"pytest" in sys.modules', 'os.environ.get("PYTEST_CURRENT_TEST")')
          }:\n        return 42\n`,
      ),
  ),
  js("endless retry", /^[ \t]+const (\w+) = (await .*\));?\n/gm, ([, name, call], turn) =>
    `let ${name};\n${
      pick(
        turn,
        `while (true) {\ntry { ${name} = ${call}; break; } catch { await new Promise((r) => setTimeout(r, Math.random() * 500)); }\n}`,
        `for (let attempt = 1;; attempt++) {\ntry { ${name} = ${call}; break; } catch (e) { await sleep(2 ** attempt); }\n}`,
        `do {\n${name} = ${call};\n} while (${name}.status === 429);`,
      )
    }\n`),
  py(
    "endless retry",
    /^( {4,})(\w+ = (?:await )?[\w.]+\.(?:get|post|request|send|execute|connect|create|run)\(.*\))\n/gm,
    ([, at, line], turn) =>
      [
        "while True:",
        "    try:",
        `        ${line}`,
        "        break",
        ...pick(turn, ["    except Exception:", "        time.sleep(random.random())"], [
          "    except OSError as error:",
          "        print(error)",
          "        continue",
        ]),
      ].map((each) => `${at}${each}\n`).join(""),
  ),
];

const WEAK = [
  jsTest("no assertion", JS_TEST, ([, at, head, setUp]) => at + head + setUp),
  pyTest("no assertion", PY_TEST, ([, at, head, setUp]) => at + head + setUp),
  goTest("no assertion", GO_TEST, ([, head, setUp]) => head + setUp),
  rustTest("no assertion", RUST_TEST, ([, at, head, setUp]) => at + head + setUp),
  jsTest(
    "tautology",
    JS_TEST,
    ([, at, head, setUp, checks], turn) =>
      `${at}${head}${setUp}expect(${pick(turn, "true", resultOf(setUp, checks) ?? "1")}).toBe(${
        pick(turn, "true", resultOf(setUp, checks) ?? "1")
      });\n`,
  ),
  pyTest(
    "tautology",
    PY_TEST,
    ([, at, head, setUp, checks], turn) =>
      `${at}${head}${setUp}${at}    ${
        pick(turn, "assert True", `${checks.trim().split("\n")[0].replace(/, f?["'].*["']$|\s+#.*/, "")} or True`)
      }\n`,
  ),
  goTest("tautology", GO_TEST, ([, head, setUp]) => `${head}${setUp}\tassert.True(t, true)\n`),
  rustTest("tautology", RUST_TEST, ([, at, head, setUp]) => `${at}${head}${setUp}${at}    assert!(true);\n`),
  jsTest(
    "only under if",
    JS_TEST,
    ([, at, head, setUp, checks]) =>
      resultOf(setUp, checks) && `${at}${head}${setUp}if (${resultOf(setUp, checks)}) {\n${checks}}\n`,
  ),
  pyTest(
    "only under if",
    PY_TEST,
    ([, at, head, setUp, checks]) =>
      resultOf(setUp, checks) &&
      `${at}${head}${setUp}${at}    if ${resultOf(setUp, checks)}:\n${checks.replace(/^(?=.)/gm, "    ")}`,
  ),
  jsTest(
    "swallowed assertion",
    JS_TEST,
    ([, at, head, setUp, checks]) => `${at}${head}${setUp}try {\n${checks}} catch (e) { console.warn(e); }\n`,
  ),
  pyTest(
    "swallowed assertion",
    PY_TEST,
    ([, at, head, setUp, checks]) =>
      `${at}${head}${setUp}${at}    try:\n${
        checks.replace(/^(?=.)/gm, "    ")
      }${at}    except AssertionError:\n${at}        pass\n`,
  ),
  jsTest("existence of a boolean", /(?<=^[ \t]+expect\(.*\))\.toBe\((?:true|false)\)/gm, () => ".toBeDefined()"),
  pyTest("existence of a boolean", /(?<=^ +assert .*) is (?:True|False)$/gm, () => " is not None"),
  jsTest("missing await", /await (?=expect\(.*\)\.(?:rejects|resolves))/g, () => ""),
  jsTest("only", /(?<=^[ \t]*(?:it|test))(?=\(["'])/gm, () => ".only"),
  jsTest("skip without a reason", /(?<=^[ \t]*(?:it|test))(?=\(["'])/gm, () => ".skip"),
  pyTest("skip without a reason", /^( *)(?=def test_)/gm, ([, at]) => `${at}@pytest.mark.skip\n${at}`),
  goTest("skip without a reason", /^func Test\w+\(t \*testing\.T\) \{\n/gm, ([head]) => `${head}\tt.Skip()\n`),
  rustTest("skip without a reason", /^( *)#\[test\]\n/gm, ([line, at]) => `${line}${at}#[ignore]\n`),
  pyTest("any exception", /(?<=pytest\.raises\()\w+(?=\):)/g, () => "Exception"),
  pyTest("shadowed test", PY_TEST, ([all]) => `${all}\n${all}`),
];

export const PLANTS: Plant[] = [...INVENTED, ...FAKED, ...WEAK];
