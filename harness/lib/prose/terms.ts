/** What the words of a plain sentence stand for: a command, a path, or a piece of code. */
import { wordsOf } from "#kit/shell/command_lines.ts";

/** These are programs even where a sentence does not mark them as code. */
const PLAIN_TOOLS = "npm|npx|pnpm|yarn|bun|bunx|pip3?|pipenv|poetry|conda|uv|sudo|mypy|black|isort|flake8";
const TOOLS = new RegExp(
  `^(?:${PLAIN_TOOLS}|git|gh|glab|make|just|task|cargo|go|gofmt|python3?|pytest|tox|nox|ruff|uvx|node|ts-node|tsx|deno|tsc|eslint|prettier|biome|` +
    "jest|vitest|turbo|nx|mvn|gradle|bazel|sbt|dotnet|bundle|rake|rails|rubocop|composer|php|mix|swift|xcodebuild|flutter|dart|docker|docker-compose|" +
    "kubectl|helm|terraform|pre-commit|mise|cmake|ctest|zig|golangci-lint|hatch|pdm|pixi|brew|rm|cd|sed|curl)$",
);
const TERM = String.raw`(?:\x60[^\x60]+\x60|\b(?:${PLAIN_TOOLS})\b)`;
/** One term, or several joined by commas, slashes, "and" and "or". */
export const TERMS = String.raw`${TERM}(?:(?:,? (?:and then|then|and|or|nor) |, | ?/ ?| && )${TERM})*`;

export const termsIn = (text: string): string[] =>
  [...text.matchAll(new RegExp(TERM, "gi"))].map(([term]) =>
    term[0] === "`" ? term.slice(1, -1).trim() : term.toLowerCase()
  );

/** The words of a command, up to its first placeholder. `isRun`: the sentence says to run it, so any program will do. */
export function commandIn(term: string, isRun = false): string[] | undefined {
  const all = wordsOf(term.replace(/\s+#.*/, "").replace(/^\$ /, ""));
  const end = all.findIndex((word) => /^[<[{]|\.\.\.$|…/.test(word));
  const words = end < 0 ? all : all.slice(0, end);
  const isProgram = TOOLS.test(words[0]) ||
    (isRun && /^[\w./-]+$/.test(words[0] ?? "") && words[0][0] !== "-" && !/^\/\w[\w:-]*$/.test(words[0]));
  return isProgram && words.every((word) => /^[\w@%+=:,./*-]+$/.test(word)) ? words : undefined;
}

export const isPath = (term: string): boolean =>
  /^[\w.*@{/][\w.*@{},/-]*$/.test(term) && /\/|\.[a-z]\w{0,9}$|\.\{|\.\*$|^\.\w/.test(term) &&
  !/^\/\w[\w-]*$|^@\w+\/[\w-]+$|\.\./.test(term);

/** A file that the pattern covers. */
export function sampleOf(pattern: string): string {
  const path = pattern.replace(/^\.?\//, "").replace(/\{([^,}]*)[^}]*\}/g, "$1").replaceAll("**/", "").replace(
    /\*+/g,
    "sample",
  );
  return path.endsWith("/") ? `${path}sample.txt` : path;
}

/** A name or a call, such as `console.log` or `unwrap()`. */
export const isCode = (term: string): boolean =>
  /^\.?_*[A-Za-z][\w.:]*!?(?:\(\))?$/.test(term) && /[.:_(!]|[a-z][A-Z]/.test(term) &&
  !/\.(?:md|json|ya?ml|toml|txt|env|lock)$|^\.\w+$/.test(term);
