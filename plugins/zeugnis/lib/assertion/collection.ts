/** Which files, classes and functions a project's test runners take for tests. */
import picomatch from "picomatch";
import { basename, join, relative } from "#kit/util/path.ts";
import { languageOf, type Readers } from "../languages/language.ts";
import type { Repo } from "../languages/repo.ts";
import { foldersAround } from "../modules/resolution.ts";

const PYTEST_FILES = [
  "pytest.toml",
  ".pytest.toml",
  "pytest.ini",
  ".pytest.ini",
  "pyproject.toml",
  "tox.ini",
  "setup.cfg",
];
const PYTEST_SECTION = /^\[(?:tool[.:])?pytest(?:\.ini_options)?\][^]*?(?=^\[[\w.:" -]+\]|(?![^]))/m;
const JS_SETTINGS = /^(?:(?:vitest|vite|jest|playwright|ava)[\w.-]*\.config\.\w+|\.mocharc\.\w+|package\.json)$/;
const JS_GLOBS =
  /\b(?:testMatch|includeSource|spec|test["']?\s*:\s*\{[^{}]*?\binclude)["']?\s*:\s*(\[[^]*?["']\s*,?\s*\]|["'].*)/g;
const IMPORTS_RUNNER =
  /(?:from|require\()\s*["'](?:vitest|node:test|bun:test|@jest\/globals|@playwright\/test|ava|mocha)["']|\bDeno\.test\(/;

type Test = (name: string) => boolean;

export interface Collection {
  isTestFile(file: string, text: string): boolean;
  /** Undefined where the project has no such setting. */
  pytest(file: string, key: "files" | "classes" | "functions"): Test | undefined;
}

function pytestSetting(section: string, key: string): Test | undefined {
  const value = new RegExp(`^python_${key}\\s*=(\\s*\\[[^]*?["']\\s*,?\\s*\\]|.*(?:\\n[ \\t]+\\S.*)*)`, "m").exec(
    section,
  )?.[1];
  const patterns = value?.replace(/#.*|^\s*\[|\]\s*$/g, "").match(/[^\s"',]+/g);
  // For classes and functions, a pattern without a wildcard is a prefix.
  return patterns
    ? picomatch(patterns.map((each) => key === "files" || /[*?[]/.test(each) ? each : `${each}*`))
    : undefined;
}

export function collectionOf(repo: Repo): Collection {
  const pytestIn = repo.memo((folder) => {
    const section = PYTEST_FILES.filter((name) => repo.has(join(folder, name)))
      .map((name) => PYTEST_SECTION.exec(repo.text(join(folder, name)) ?? "")?.[0]).find(Boolean);
    return section &&
      Object.fromEntries(["files", "classes", "functions"].map((key) => [key, pytestSetting(section, key)]));
  });
  const jsIn = repo.memo((folder): Test => {
    const text = [...repo.entries(folder)].filter((name) => JS_SETTINGS.test(name)).map((name) =>
      repo.text(join(folder, name))
    ).join("\n");
    const globs = [...text.matchAll(JS_GLOBS)].flatMap(([, list]) => [...list.matchAll(/["']([^"'!][^"']*)["']/g)])
      .map(([, glob]) => glob.replace(/^(?:<rootDir>|\.)\//, ""));
    return globs.length ? picomatch(globs) : () => false;
  });
  const pytest: Collection["pytest"] = (file, key) =>
    (foldersAround(file).map(pytestIn).find(Boolean) || undefined)?.[key];
  const others: Readers<(file: string, text: string) => boolean> = {
    js: (file, text) =>
      IMPORTS_RUNNER.test(text) || foldersAround(file).some((folder) => jsIn(folder)(relative(folder, file))),
    py: (file, text) =>
      !!pytest(file, "files")?.(basename(file)) ||
      /^class \w+\([\w.]*TestCase\)/m.test(text) && /(?:^|\/)tests?\//.test(file),
    rust: (_, text) => text.includes("test"),
  };
  return {
    pytest,
    isTestFile: (file, text) => languageOf(file)!.testFile.test(file) || !!others[languageOf(file)!.id]?.(file, text),
  };
}
