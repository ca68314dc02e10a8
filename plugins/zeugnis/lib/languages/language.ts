/** The languages that the audits read. A check keeps one reader for each in a `Readers` table, and asks no file's name itself. */
import { JS_FILE } from "#kit/formats/js_ast.ts";
import { JS_TEST_FILE, PYTHON_TEST_FILE } from "./test_files.ts";

export type LanguageId = "js" | "py" | "go" | "rust";

export interface Language {
  id: LanguageId;
  name: string;
  file: RegExp;
  /** By the runners' defaults. */
  testFile: RegExp;
  /** Matches each comment and each string. */
  quoted: RegExp;
}

export type Readers<T> = Partial<Record<LanguageId, T>>;

const LANGUAGES: Language[] = [{
  id: "js",
  name: "JavaScript and TypeScript",
  file: JS_FILE,
  testFile: JS_TEST_FILE,
  quoted:
    /\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\[^]|[^`\\])*`|(?<=[(,=:]\s*)\/(?![*/])(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n])+\//g,
}, {
  id: "py",
  name: "Python",
  file: /\.py$/,
  testFile: PYTHON_TEST_FILE,
  quoted: /#.*|"""[^]*?"""|'''[^]*?'''|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'/g,
}, {
  id: "go",
  name: "Go",
  file: /\.go$/,
  testFile: /_test\.go$/,
  quoted: /\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`/g,
}, {
  id: "rust",
  name: "Rust",
  file: /\.rs$/,
  testFile: /(?:^|\/)tests?(?:\/.*)?\.rs$/,
  quoted: /\/\/.*|\/\*[^]*?\*\/|\bb?r(#*)"[^]*?"\1|"(?:\\[^]|[^"\\])*"|'(?:\\.|[^'\\\n])'/g,
}];

/** Languages that no audit reads, by their files' endings. */
const OTHERS = new Map(
  Object.entries({
    Astro: "astro",
    C: "c h",
    "C#": "cs",
    "C++": "cc cpp cxx hpp",
    Clojure: "clj cljs",
    Dart: "dart",
    Elixir: "ex exs",
    Erlang: "erl",
    "F#": "fs",
    Groovy: "groovy",
    Haskell: "hs",
    Java: "java",
    Julia: "jl",
    Jupyter: "ipynb",
    Kotlin: "kt",
    Lua: "lua",
    "Objective-C": "m mm",
    OCaml: "ml",
    Perl: "pl pm",
    PHP: "php",
    R: "r",
    Ruby: "rb",
    Scala: "scala",
    Solidity: "sol",
    Svelte: "svelte",
    Swift: "swift",
    Vue: "vue",
    Zig: "zig",
  }).flatMap(([name, endings]) => endings.split(" ").map((ending) => [ending, name])),
);

/** What tests are made of, beside the files that a runner collects. */
const TEST_SUPPORT =
  /(?:^|\/)(?:_*(?:tests?|testing|specs?|mocks?|fakes?|stubs?|e2e|t|bench(?:marks?|es)?)_*|[\w-]*[-_]tests?|tests?[-_][\w-]*)\/|(?:^|[/._-])(?:conftest|selftest|mocks?|fakes?|stubs?|fixtures?|stories|bench|test(?:ing)?(?:[-_]?(?:utils?|helpers?|setup))?)[._-][^/]*$|(?:^|\/)(?:mock|fake|setupTests)[^/]*$/i;

/** Code that is shown or copied rather than run where it lies. */
export const SHOWN =
  /(?:^|\/)[._]*(?:(?:[\w-]+[-_])?(?:examples?|samples?|demos?|templates?|snippets?)|docs?(?:_src)?|cookbooks?|tutorials?|notebooks?|skills|archived?|dist|generated)_*\/|(?:^|\/)tests?\/.+[/-](?:sources?|inputs?|src)\//i;

export const languageOf = (file: string): Language | undefined => LANGUAGES.find((each) => each.file.test(file));

export const isIn = (id: LanguageId, file: string): boolean => languageOf(file)?.id === id;

export const readerOf = <T>(readers: Readers<T>, file: string): T | undefined => readers[languageOf(file)?.id!];

/** The name of a file's language, whether or not an audit reads it. */
export const languageNameOf = (file: string): string | undefined =>
  languageOf(file)?.name ?? OTHERS.get(file.slice(file.lastIndexOf(".") + 1).toLowerCase());

export const isTestCode = (file: string): boolean => !!languageOf(file)?.testFile.test(file) || TEST_SUPPORT.test(file);

/** Whether a file is part of what users run. */
export const isProduct = (file: string): boolean =>
  !isTestCode(file) && !SHOWN.test(file) && !/\.d\.[cm]?ts$/.test(file);
