/** Verifies a finding by running something: loads what is said to be missing, or tries a weak test on broken code, in a copy. */
import { cpSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import process from "node:process";
import { exists, replaceFile, statOf } from "#kit/fs/files.ts";
import type { Environment } from "#kit/fs/real_path.ts";
import { withoutGitLocation } from "#kit/git/process.ts";
import { type RunResult, runWithTimeout } from "#kit/process/run_with_timeout.ts";
import { once } from "#kit/util/lazy.ts";
import { dirname, join } from "#kit/util/path.ts";
import { escapeRegExp } from "#kit/util/text.ts";
import type { Edit } from "../audit/candidates.ts";
import type { Trier } from "../audit/verification.ts";
import { functionName, functionsOf } from "../languages/js_scopes.ts";
import { isProduct, languageOf, readerOf, type Readers } from "../languages/language.ts";
import { fieldOf, nodesIn } from "../languages/python.ts";
import type { Repo } from "../languages/repo.ts";
import { foldersAround } from "../modules/resolution.ts";
import { edited } from "./fixes.ts";

const TIMEOUT_MS = 60_000;
/** Broken code prints this, which shows that the test has reached it. */
const REACHED = "zeugnis-reached";
const NODE = "Deno" in globalThis ? "node" : process.execPath;

/** Each prints `present`, `absent`, or nothing when the module fails for another reason. */
const LOAD_JS = `const [specifier, ...path] = process.argv.slice(1);
import(specifier).then((module) => {
  const has = (start) => path.reduce((value, name) => value?.[name], start) !== undefined;
  console.log(has(module) || has(module.default) ? "\\npresent" : "\\nabsent");
}, (error) => /NOT_EXPORTED|UNKNOWN_BUILTIN/.test(error.code) && console.log("\\nabsent")).finally(() => process.exit());`;
const LOAD_PYTHON = `import importlib, sys
package, specifier, *path = sys.argv[1:]
try:
    value = importlib.import_module(specifier, package)
    for name in path:
        value = getattr(value, name) if hasattr(value, name) or not hasattr(value, "__path__") else importlib.import_module(f"{value.__name__}.{name}")
    print("\\npresent")
except (AttributeError, ModuleNotFoundError) as error:
    last = (getattr(error, "name", None) or "").split(".")[-1]
    if last in path or (last and last in specifier.split(".")[1:]):
        print("\\nabsent")`;

/** A wrong result that takes any use without a complaint, so that only an assertion can notice it. */
const WRONG_JS =
  `console.log("${REACHED}"), ((make) => make(make))((make) => new Proxy(function () {}, { get: (_, key) => key === "then" ? undefined : key === Symbol.toPrimitive ? () => "wrong" : make(make), apply: () => make(make) }))`;
const WRONG_PYTHON = `print("${REACHED}"); return __import__("unittest.mock").mock.MagicMock()`;

interface Runner {
  load(repo: Repo, file: string, specifier: string, path: string[]): { argv: string[]; cwd: string };
  /** Undefined when no known runner is installed. */
  test(repo: Repo, file: string, name: string): string[] | undefined;
  /** Makes the functions of these names give a wrong result. */
  breaking(repo: Repo, file: string, names: string[]): Promise<Edit[]>;
}

const python = ({ root }: Repo): string =>
  [".venv", "venv"].map((name) => join(root, name, "bin/python")).find(exists) ?? "python3";

const RUNNERS: Readers<Runner> = {
  js: {
    load: ({ root }, file, specifier, path) => ({
      argv: [NODE, "-e", LOAD_JS, "--", specifier, ...path],
      cwd: join(root, dirname(file)),
    }),
    test(repo, file, name) {
      const [text, pattern] = [repo.text(file)!, `${escapeRegExp(name)}$`];
      if (text.includes("node:test")) return [NODE, `--test-name-pattern=${pattern}`, `./${file}`];
      const commands = { vitest: ["run", "-t"], jest: ["-t"], mocha: ["-g"] };
      return Object.entries(commands).flatMap(([runner, words]) =>
        foldersAround(file).map((folder) => join(repo.root, folder, "node_modules/.bin", runner)).filter(exists).map((
          program,
        ) => [program, ...words, pattern, `./${file}`])
      )[0];
    },
    breaking(repo, file, names) {
      const tree = repo.js(file);
      return Promise.resolve(
        (tree ? functionsOf(tree) : []).filter((fn) => names.includes(functionName(fn)!)).map((
          { body: { type, start, end } },
        ) =>
          type === "BlockStatement"
            ? { start: start! + 1, end: start! + 1, text: `return ${WRONG_JS};` }
            : { start: start!, end: end!, text: `(${WRONG_JS})` }
        ),
      );
    },
  },
  py: {
    load(repo, file, specifier, path) {
      const home = foldersAround(file).find((folder) => !repo.has(join(folder, "__init__.py"))) ?? ".";
      const own = dirname(file).slice(home === "." ? 0 : home.length + 1).replaceAll("/", ".");
      return { argv: [python(repo), "-B", "-c", LOAD_PYTHON, own, specifier, ...path], cwd: join(repo.root, home) };
    },
    test: (
      repo,
      file,
      name,
    ) => [
      python(repo),
      "-B",
      "-m",
      "pytest",
      "-qs",
      "-p",
      "no:cacheprovider",
      `./${file}::${name.replaceAll(".", "::")}`,
    ],
    async breaking(repo, file, names) {
      const module = await repo.py(file);
      return (module ? nodesIn(module, ["function_definition"]) : []).filter((fn) =>
        names.includes(fieldOf(fn, "name")!.text)
      )
        .map((fn) => fieldOf(fn, "body")!).map(({ start, end }) => ({ start, end, text: WRONG_PYTHON }));
    },
  },
};

function copyOf(repo: Repo): string {
  const copy = mkdtempSync(join(tmpdir(), "zeugnis-trial-"));
  process.on("exit", () => rmSync(copy, { recursive: true, force: true }));
  // A link is left out, so that no edit can reach through it.
  const files = repo.listed.filter((file) =>
    !file.includes("node_modules/") && statOf(join(repo.root, file), false)?.isFile()
  );
  for (const file of files) cpSync(join(repo.root, file), join(copy, file));
  for (const folder of new Set(files.flatMap(foldersAround))) {
    if (exists(join(repo.root, folder, "node_modules"))) {
      symlinkSync(join(repo.root, folder, "node_modules"), join(copy, folder, "node_modules"));
    }
  }
  return copy;
}

export function trier(repo: Repo, given: Environment): Trier {
  const copy = once(() => copyOf(repo));
  const run = (argv: string[], cwd: string): Promise<RunResult> => {
    const env = { ...withoutGitLocation(given), CI: "1", PYTHONPATH: [cwd, join(cwd, "src")].join(":") };
    return runWithTimeout(argv, { cwd, env, timeoutMs: TIMEOUT_MS });
  };
  return async ({ file, trial }) => {
    const runner = readerOf(RUNNERS, file);
    if (!runner || !trial) return undefined;
    if (trial.kind === "import") {
      const { argv, cwd } = runner.load(repo, file, trial.specifier, trial.path);
      const answer = /^(present|absent)$/m.exec((await run(argv, cwd)).stdout)?.[1];
      return answer ? { by: "second method", method: "loading it", confirmed: answer === "absent" } : undefined;
    }
    const argv = runner.test(repo, file, trial.name);
    if (!argv || !trial.calls.length || (await run(argv, copy())).exit !== 0) return undefined;
    const subjects = repo.search(
      (other) => isProduct(other) && languageOf(other) === languageOf(file),
      new RegExp(`\\b(?:${trial.calls.map(escapeRegExp).join("|")})\\b`),
    );
    try {
      for (const subject of subjects) {
        const edits = await runner.breaking(repo, subject, trial.calls);
        const outermost = edits.filter((edit) =>
          !edits.some(({ start, end }) => start < edit.start && edit.end <= end)
        );
        replaceFile(join(copy(), subject), edited(repo.text(subject)!, outermost));
      }
      const { exit, stdout, stderr } = await run(argv, copy());
      const isShown = exit !== undefined && (stdout + stderr).includes(REACHED);
      return isShown ? { by: "second method", method: "running it on broken code", confirmed: exit === 0 } : undefined;
    } finally {
      for (const subject of subjects) replaceFile(join(copy(), subject), repo.text(subject)!);
    }
  };
}
